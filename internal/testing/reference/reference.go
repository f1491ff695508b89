// Package reference holds tests against things that this project did not
// write: E2B's OpenAPI document, recordings of its real server, and its JS SDK.
//
// They are not in the repository. Two environment variables say where they are;
// a test that needs an unset one is skipped, and one that is set but unusable
// fails the test.
package reference

import (
	"os"
	"testing"
)

const (
	// DirVariable names the folder with openapi-2026-08.yml and recordings/.
	DirVariable = "E2B_TEST_REFERENCE_DIR"
	// SDKDirVariable names the folder where the packages of tools/sdk are installed.
	SDKDirVariable = "E2B_TEST_SDK_DIR"
)

// Dir returns the reference folder, or skips the test.
func Dir(t testing.TB) string {
	t.Helper()
	return folder(t, DirVariable, "a folder with E2B's OpenAPI document and recordings")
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
