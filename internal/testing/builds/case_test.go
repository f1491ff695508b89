package builds_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/registry"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

// The values of compatibility.
const (
	dockerMode = "docker"
	e2bMode    = "e2b"
)

// buildCase is a Dockerfile with what Docker builds from it. testdata/README.md describes the fields.
type buildCase struct {
	Name, About    string
	Modes          []string
	Dockerfile     string
	BuildArgs      map[string]string `json:"build_args"`
	Target         string
	Context        map[string]file
	Images         map[string]caseImage
	URLs           map[string]file
	Steps          string
	HCL            string
	MayRemain      []string `json:"may_remain"`
	Compare        string
	SandboxWorkdir string `json:"sandbox_workdir"`
	Docker         outcome
}

type caseImage struct {
	OnBase bool `json:"on_base"`
	Config v1.Config
	Files  map[string]file
}

// outcome is what Docker made of a case.
type outcome struct {
	FromImage      string `json:"from_image"`
	Env            map[string]string
	Workdir, User  string
	RunsAs         string `json:"runs_as"`
	Command        []string
	Files, Started map[string]file
	Absent         []string
	Unlisted       []string
	Error          bool
	Line           int
}

// file is an entry of a context, of an image or of a finished build.
type file struct {
	Text, Symlink    string
	Base64           []byte
	Dir              bool
	Mode, Owner, IDs string
}

func (f file) content() string { return f.Text + string(f.Base64) }

func (f file) mode(t *testing.T, otherwise string) int64 {
	mode, err := strconv.ParseInt(cmp.Or(f.Mode, otherwise), 8, 32)
	must(t, err)
	return mode
}

func readCases(t *testing.T, name string) []buildCase {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	var cases []buildCase
	must(t, json.Unmarshal(data, &cases))
	return cases
}

// failingLine returns how an error names the line at which Docker fails.
func (c buildCase) failingLine() string { return fmt.Sprintf("%s:%d", c.Dockerfile, c.Docker.Line) }

func (c buildCase) pushImages(r *rig) {
	for name, image := range c.Images {
		pushed := registry.Image{Config: image.Config}
		if image.OnBase {
			pushed.Layers = r.base.Layers
		}
		for _, path := range slices.Sorted(maps.Keys(image.Files)) {
			pushed.Files = append(pushed.Files, image.Files[path].layerEntry(r.t, path))
		}
		r.push(strings.TrimPrefix(name, "REGISTRY/"), pushed)
	}
}

func (f file) layerEntry(t *testing.T, path string) registry.File {
	entry := registry.File{Path: path, Text: f.content(), Symlink: f.Symlink, Mode: f.mode(t, "0")}
	if f.Dir {
		entry.Path += "/"
	}
	_, err := fmt.Sscanf(cmp.Or(f.Owner, "0:0"), "%d:%d", &entry.UID, &entry.GID)
	must(t, err)
	return entry
}

// serveURLs returns the address that stands for "URL".
func (c buildCase) serveURLs(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		served, found := c.URLs["URL"+request.URL.Path]
		if !found {
			http.NotFound(w, request)
			return
		}
		fmt.Fprint(w, served.content())
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// writeContext writes the case's files to the folder "context", with loopback servers for REGISTRY and URL.
func (c buildCase) writeContext(r *rig) {
	servers := strings.NewReplacer("REGISTRY/", r.registry.Host+"/", " URL/", " "+c.serveURLs(r.t)+"/")
	for name, f := range c.Context {
		content := f.content()
		if name == c.Dockerfile {
			content = servers.Replace(content)
		}
		writeFile(r.Workspace, "context/"+name, content, os.FileMode(f.mode(r.t, "0644")))
	}
}

func writeFile(w *tftest.Workspace, name, content string, mode os.FileMode) {
	w.Write(name, content)
	must(w.T, os.Chmod(w.Path(name), mode))
}

// config returns the template that builds the case.
func (c buildCase) config(r *rig, mode string) string {
	arguments := []string{fmt.Sprintf("compatibility = %q", mode)}
	if c.Steps != "" {
		arguments = append(arguments, fmt.Sprintf("from_image = %q", r.registry.Host+"/"+baseName), `context = "context"`, c.Steps)
	} else {
		arguments = append(arguments, fmt.Sprintf("dockerfile = %q", "context/"+c.Dockerfile))
	}
	if len(c.BuildArgs) > 0 {
		// A file keeps the values clear of HCL's escapes.
		encoded, err := json.Marshal(c.BuildArgs)
		must(r.t, err)
		r.Write("build-args.json", string(encoded))
		arguments = append(arguments, `build_args = jsondecode(file("build-args.json"))`)
	}
	if c.Target != "" {
		arguments = append(arguments, fmt.Sprintf("target = %q", c.Target))
	}
	if mode == e2bMode {
		arguments = append(arguments, c.HCL)
	}
	return fixture.Template(strings.Join(arguments, "\n"))
}
