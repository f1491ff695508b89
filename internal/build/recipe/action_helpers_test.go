//go:build unix

package recipe_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/recipetest"
)

const (
	fileURL     = "https://files.test/tool"
	defaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
)

func newRemote() *recipetest.Remote {
	return &recipetest.Remote{
		URLs: vars{fileURL: "sha256:f1"},
		Images: map[string]recipe.Image{
			"base.test/linux:1": {Digest: "sha256:b1"},
			"base.test/tool":    {Digest: "sha256:c1"},
			"base.test/onbuild": {Digest: "sha256:d1", OnBuild: lines{"ARG V", "WORKDIR /on/$V", "RUN make"}},
			"base.test/node": {
				Digest: "sha256:e1", Env: lines{"PATH=/node/bin", "A=image"}, User: "node", Workdir: "/srv",
				Shell: lines{"/bin/bash", "-ec"}, Entrypoint: lines{"entry.sh"}, Cmd: lines{"node"},
			},
		},
	}
}

func inDefaultMode(dockerfile string) recipe.Spec {
	return recipe.Spec{DockerfileContent: dockerfile, Remote: newRemote()}
}

func inDockerMode(dockerfile string) recipe.Spec {
	return recipe.Spec{DockerfileContent: dockerfile, Remote: newRemote(), Docker: true}
}

func inBothModes(t *testing.T, test func(t *testing.T, specOf func(dockerfile string) recipe.Spec)) {
	t.Helper()
	t.Run("e2b", func(t *testing.T) { test(t, inDefaultMode) })
	t.Run("docker", func(t *testing.T) { test(t, inDockerMode) })
}

// actions gives a line for each Action of a recipe.
func actions(t testing.TB, r *recipe.Recipe) (list lines) {
	t.Helper()
	for _, step := range r.Steps {
		switch a := step.Action; {
		case a == nil:
		case a.Run != nil:
			list = append(list, fmt.Sprintf("run %s in %s: %s", a.Run.User, a.Run.Workdir, strings.Join(a.Run.Argv, " ")))
		case a.Copy != nil:
			list = append(list, strings.TrimSpace(fmt.Sprintf("copy %s to %s %s", describeFiles(t, a.Copy.Files), a.Copy.Destination, a.Copy.Owner)))
		default:
			list = append(list, fmt.Sprintf("mkdir %s %s", a.Workdir.Path, a.Workdir.User))
		}
	}
	return list
}

// describeFiles lists local files with their modes, and names the source of others.
func describeFiles(t testing.TB, files *recipe.Files) string {
	t.Helper()
	switch {
	case files == nil:
		return "nothing"
	case files.Stage != nil:
		return fmt.Sprint("stage ", files.Stage.StageName, " ", files.Selection.Sources)
	case files.Image != "":
		return fmt.Sprint(files.Image, " ", files.Selection.Sources)
	case files.Download != nil:
		return fmt.Sprint(*files.Download)
	}
	var payload bytes.Buffer
	must(t, files.Local.WritePayload(t.Context(), &payload))
	size, err := files.Local.PayloadSize()
	must(t, err)
	same(t, "the payload's size", int64(payload.Len()), size)
	var entries lines
	for reader := tar.NewReader(&payload); ; {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return fmt.Sprint(entries)
		}
		must(t, err)
		entry := fmt.Sprintf("%s=%o", header.Name, header.Mode)
		if header.Uid != 0 {
			entry += fmt.Sprintf(",%d:%d", header.Uid, header.Gid)
		}
		entries = append(entries, entry)
	}
}

func summariesOf(r *recipe.Recipe) (list lines) {
	for _, warning := range r.Warnings {
		list = append(list, warning.Summary)
	}
	return list
}
