package builds_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b/envd"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/registry"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

// applyInDockerMode builds a Dockerfile in which REGISTRY stands for the rig's, and starts a sandbox of it.
func (r *rig) applyInDockerMode(dockerfile string) sandbox {
	r.t.Helper()
	r.Write("context/Dockerfile", strings.ReplaceAll(dockerfile, "REGISTRY/", r.registry.Host+"/"))
	r.Config(fixture.Template("compatibility = \"docker\"\ndockerfile = \"context/Dockerfile\"")).TryApply().Succeeds()
	return r.launch(r.Attr(fixture.App, "reference"), nil)
}

// The RUN instructions of these Dockerfiles hold the assertions, which are written from Docker's rules.
func TestBuildScript(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"run", "mounts", "copy"} {
		dockerfile, err := os.ReadFile(filepath.Join("testdata", "script", name+".Dockerfile"))
		must(t, err)
		for baseName, base := range map[string]func() (registry.Image, error){"debian": debian, "busybox": busyBox} {
			t.Run(name+"/"+baseName, func(t *testing.T) {
				box := newRig(t, base, rebootBeforeEachStep).applyInDockerMode(string(dockerfile))
				left := box.outputAsRoot("ls -A /var/lib | grep terraform; grep -r terraform /etc/profile /etc/profile.d; true")
				tftest.Equal(t, "what is left of the script", left, "")
			})
		}
	}
}

// Fedora's /etc/profile discards what the files of /etc/profile.d print, unless the shell is interactive.
func TestBuildScriptWithFedorasProfile(t *testing.T) {
	r := newRig(t, debian, noReboots)
	r.push("fedora:1", registry.Image{Layers: r.base.Layers, Files: []registry.File{
		{Path: "/etc/profile", Mode: 0o644, Text: "for i in /etc/profile.d/*.sh; do . \"$i\" >/dev/null; done\n"},
	}})
	box := r.applyInDockerMode("FROM REGISTRY/fedora:1\nENV A=1\nWORKDIR /app\nUSER nobody\n")
	tftest.Equal(t, "defaults", box.output(envd.Command{Script: `echo "$(id -un) $PWD $A"`}), "nobody /app 1\n")
}

func TestExportedVariablesReplaceDefaultsButNotACommandsOwn(t *testing.T) {
	box := newRig(t, debian, noReboots).applyInDockerMode(fmt.Sprintf(
		"FROM REGISTRY/debian:12\nENV HOME=/srv SHELL=/bin/dash UID=5 PATH=/opt/bin:%s\nUSER 1234\n", standardPath))
	show := `echo "$(/usr/bin/id -u) $HOME $SHELL $PATH"`

	tftest.Equal(t, "with none of its own", box.output(envd.Command{Script: show}), "1234 /srv /bin/dash /opt/bin:"+standardPath+"\n")
	own := map[string]string{"HOME": "/mine", "PATH": "/mine/bin:/usr/bin"}
	tftest.Equal(t, "with its own", box.output(envd.Command{Script: show, Env: own}), "1234 /mine /bin/dash /mine/bin:/usr/bin\n")
}
