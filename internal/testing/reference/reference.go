// Package reference lets tests compare this project with things that E2B made: recordings
// of its real server, its OpenAPI document (the spec), and its JS SDK.
//
// The recordings are in testdata. The spec and the SDK are not in the repository, and an
// environment variable says where each one is. A test that needs one is skipped if the
// variable is unset, and fails if the variable names the wrong folder.
package reference

import (
	"os"
	"testing"
)

const (
	// DirVariable names the folder with E2B's spec, saved as openapi-2026-08.yml.
	DirVariable = "E2B_TEST_REFERENCE_DIR"
	// SDKDirVariable names the folder where the packages of tools/sdk are installed.
	SDKDirVariable = "E2B_TEST_SDK_DIR"
)

// Dir returns the folder with E2B's spec, or skips the test.
func Dir(t testing.TB) string {
	t.Helper()
	return folder(t, DirVariable, "a folder with E2B's OpenAPI document")
}

func folder(t testing.TB, variable, what string) string {
	t.Helper()
	dir := os.Getenv(variable)
	if dir == "" {
		t.Skipf("set %s to %s to run this test", variable, what)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		t.Fatalf("%s is %q, which is not %s", variable, dir, what)
	}
	return dir
}
