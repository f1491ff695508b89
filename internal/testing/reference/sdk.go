package reference

import (
	"bytes"
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// The releases of E2B's JS SDK that tools/sdk installs.
const (
	// SDKSelfHosted is the last release that speaks the self-hosted server's API.
	SDKSelfHosted = "2.50.0"
	// SDKCloud uses the cloud's v2 routes.
	SDKCloud = "2.52.0"
	// SDKLatest needs Node 22.19 or later.
	SDKLatest = "2.62.1"
)

const sdkTimeout = 3 * time.Minute

// SDK is E2B's JS SDK, aimed at a server.
type SDK struct {
	Version string
	// URL is both the API's and the sandboxes'. Its host must be a loopback address.
	URL    string
	APIKey string
	// Dir is the working directory; by default an empty one.
	Dir string
	// Env adds variables for the script to read, as "NAME=value".
	Env []string
}

// Run runs a script as an ES module and returns what it prints, trimmed. In it,
// e2b is the SDK's module, and Sandbox and Template are imported by name. Node
// gets none of the test's environment, so no real account or proxy is in reach.
// A failure of the script fails the test.
func (s SDK) Run(t testing.TB, script string) string {
	t.Helper()
	if !isLoopback(s.URL) {
		t.Fatalf("the SDK runs against a loopback address only, not %q", s.URL)
	}
	home := t.TempDir()
	file := filepath.Join(home, "script.mjs")
	prelude := fmt.Sprintf("import * as e2b from %q; const { Sandbox, Template } = e2b;\n", s.moduleURL(t))
	if err := os.WriteFile(file, []byte(prelude+script), 0o600); err != nil {
		t.Fatal(err)
	}

	ctx, cancel := context.WithTimeout(t.Context(), sdkTimeout)
	defer cancel()
	var stderr bytes.Buffer
	node := exec.CommandContext(ctx, "node", file)
	node.Dir, node.Stderr = s.Dir, &stderr
	if s.Dir == "" {
		node.Dir = t.TempDir()
	}
	// The later of two values counts, so Env cannot aim the SDK elsewhere.
	node.Env = append(append(node.Env, s.Env...),
		"HOME="+home, "TMPDIR="+home, "TEMP="+home, "CHECKPOINT_DISABLE=1",
		"E2B_API_URL="+s.URL, "E2B_SANDBOX_URL="+s.URL, "E2B_DOMAIN=localhost", "E2B_API_KEY="+s.APIKey)
	stdout, err := node.Output()
	if err != nil {
		t.Fatalf("running the script with e2b %s: %v\n%s%s", s.Version, err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout))
}

// RequireSDK skips the test under go test -short, or when the SDK is not installed. Call it before any set-up.
func RequireSDK(t testing.TB) (dir string) {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out tests that run Node")
	}
	return folder(t, SDKDirVariable, "a folder where `npm ci` has installed the packages of tools/sdk")
}

func (s SDK) moduleURL(t testing.TB) string {
	t.Helper()
	module, err := filepath.Abs(filepath.Join(RequireSDK(t), "node_modules", "e2b-"+s.Version, "dist", "index.mjs"))
	if err == nil {
		_, err = os.Stat(module)
	}
	if err != nil {
		t.Fatalf("%s has no e2b %s: %v", SDKDirVariable, s.Version, err)
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(module), "/")}).String()
}

func isLoopback(rawURL string) bool {
	target, err := url.Parse(rawURL)
	if err != nil {
		return false
	}
	address, err := netip.ParseAddr(target.Hostname())
	return err == nil && address.IsLoopback()
}
