package tftest

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/reference"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
)

// Generations lists the servers that the provider must work with.
var Generations = []simulator.Generation{simulator.Cloud, simulator.SelfHosted}

const requiredProviders = `terraform {
  required_providers {
    e2b = { source = "e2b-tf/e2b" }
  }
}
`

// Workspace is a Terraform folder with its own simulator.
type Workspace struct {
	T   testing.TB
	Dir string
	Sim *simulator.Server
	URL string
	// Env is the CLI's whole environment: nothing is inherited that could name a real account.
	Env map[string]string
}

// Serve starts a simulator until the test ends. If E2B's spec is available, all traffic is checked against it.
func Serve(t testing.TB, config simulator.Config) (sim *simulator.Server, url string) {
	t.Helper()
	sim = simulator.New(config)
	return sim, listen(t, sim, reference.Validate(t, sim, config.Generation == simulator.Cloud))
}

// Listen serves a simulator until the test ends, without checking its traffic against the spec.
func Listen(t testing.TB, sim *simulator.Server) (url string) { return listen(t, sim, sim) }

func listen(t testing.TB, sim *simulator.Server, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		sim.Close()
		server.Close()
	})
	return server.URL
}

// New makes an empty workspace, and lets the test run in parallel.
func New(t *testing.T, config simulator.Config) *Workspace {
	t.Helper()
	SkipIfShort(t)
	t.Parallel()
	sim, url := Serve(t, config)
	return On(t, sim, url)
}

// OnBoth runs a test against each generation of server.
func OnBoth(t *testing.T, test func(t *testing.T, w *Workspace)) {
	t.Parallel()
	for _, generation := range Generations {
		t.Run(generation.String(), func(t *testing.T) { test(t, New(t, simulator.Config{Generation: generation})) })
	}
}

// On makes an empty workspace for a simulator that is already served, as a second pipeline would have.
func On(t testing.TB, sim *simulator.Server, url string) *Workspace {
	t.Helper()
	SkipIfShort(t)
	cliConfig, err := installProvider()
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	w := &Workspace{T: t, Dir: t.TempDir(), Sim: sim, URL: url, Env: map[string]string{
		"E2B_API_URL": url, "E2B_SANDBOX_URL": url, "E2B_API_KEY": simulator.APIKey,
		"CHECKPOINT_DISABLE": "1", "TF_CLI_CONFIG_FILE": cliConfig, "TF_IN_AUTOMATION": "1", "TF_INPUT": "0",
		"PATH": os.Getenv("PATH"), "HOME": home, "USERPROFILE": home, "SYSTEMROOT": os.Getenv("SYSTEMROOT"),
		// These two make a short CLI run much faster.
		"TF_DISABLE_PLUGIN_TLS": "1", "GOGC": "400",
		"GORACE": "halt_on_error=1 atexit_sleep_ms=0",
	}}
	maps.Copy(w.Env, isolatingEnv(t, home))
	w.Write("versions.tf", requiredProviders)
	return w
}

// Path returns where a file of the workspace is.
func (w *Workspace) Path(name string) string { return filepath.Join(w.Dir, filepath.FromSlash(name)) }

// Write makes or replaces a file.
func (w *Workspace) Write(name, content string) {
	w.T.Helper()
	w.must(os.MkdirAll(filepath.Dir(w.Path(name)), 0o755))
	w.must(os.WriteFile(w.Path(name), []byte(content), 0o644))
}

// Read returns a file's content.
func (w *Workspace) Read(name string) string {
	w.T.Helper()
	content, err := os.ReadFile(w.Path(name))
	w.must(err)
	return string(content)
}

// Remove deletes a file or a folder.
func (w *Workspace) Remove(name string) {
	w.T.Helper()
	w.must(os.RemoveAll(w.Path(name)))
}

// Config replaces main.tf.
func (w *Workspace) Config(hcl string) *Workspace {
	w.T.Helper()
	w.Write("main.tf", hcl)
	return w
}

// CopyIn fills the workspace from a folder that declares its own providers, such as an example.
func (w *Workspace) CopyIn(folder string) {
	w.T.Helper()
	w.Remove("versions.tf")
	w.must(os.CopyFS(w.Dir, os.DirFS(folder)))
}

func (w *Workspace) must(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatal(err)
	}
}
