//go:build unix

package recipe_test

import (
	"archive/tar"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

func TestDockerModeAppliesTheImage(t *testing.T) {
	spec := inDockerMode("FROM base.test/node\nARG V=1\nENV PATH=/app:$PATH B=$A\nWORKDIR app\nRUN make\nCMD [\"serve\"]")
	spec.BaseEnv, spec.BuildArgs = vars{"A": "given"}, vars{"HTTP_PROXY": "proxy"}
	r := compile(t, spec)
	same(t, "base", "base.test/node@sha256:e1", r.FromImage)
	same(t, "actions", lines{"mkdir /srv/app node", "run node in /srv/app: /bin/bash -ec make"}, actions(t, r))
	same(t, "env", vars{"PATH": "/app:/node/bin", "A": "given", "B": "given"}, r.Env)
	same(t, "RUN's env", vars{"PATH": "/app:/node/bin", "A": "given", "B": "given", "V": "1", "HTTP_PROXY": "proxy", "http_proxy": "proxy"},
		r.Steps[1].Action.Run.Env)
	same(t, "settings", lines{"node", "/srv/app", "entry.sh serve"}, lines{r.User, r.Workdir, r.StartCmd})

	r = compile(t, inDockerMode(from))
	same(t, "defaults", lines{"root", "/", defaultPath}, lines{r.User, r.Workdir, r.Env["PATH"]})
}

func TestDockerModeRunsTheImagesTriggers(t *testing.T) {
	spec := inDockerMode("FROM base.test/onbuild\nRUN own")
	spec.BuildArgs = vars{"V": "x"}
	r := compile(t, spec)
	same(t, "actions", lines{"mkdir /on/x root", "run root in /on/x: /bin/sh -c make", "run root in /on/x: /bin/sh -c own"}, actions(t, r))
	same(t, "warnings", nil, summariesOf(r))

	r = compile(t, recipe.Spec{FromImage: "base.test/onbuild", Docker: true, Remote: newRemote()})
	same(t, "from_image", lines{"mkdir /on root", "run root in /on: /bin/sh -c make"}, actions(t, r))
}

func TestDockerModeStartCommand(t *testing.T) {
	for dockerfile, want := range (vars{
		"FROM base.test/node":                            "",
		"FROM base.test/node\nCMD [\"node\", \"a.js\"]":  "entry.sh node a.js",
		"FROM base.test/node\nENTRYPOINT [\"own\"]":      "own",
		from + "CMD bash":                                "",
		from + `CMD ["php", "-a"]`:                       "",
		from + `ENTRYPOINT ["/bin/bash", "-l"]`:          "",
		from + "ENTRYPOINT [\"/start\"]\nCMD [\"bash\"]": "/start bash",
	}) {
		same(t, dockerfile, want, compile(t, inDockerMode(dockerfile)).StartCmd)
	}
}

func TestDockerModeStepBlocks(t *testing.T) {
	r := compile(t, recipe.Spec{FromImage: "base.test/node", Docker: true, Remote: newRemote(), Steps: steps{
		{Run: new("one")},
		{Pip: lines{"a"}},
		{User: new("app")},
		{Workdir: new("w")},
		{Content: new("text"), Destination: new("f"), Mode: new("0600")},
		{Env: vars{"PATH": "/x:$PATH"}},
		{Run: new("two"), User: new("user")},
	}})
	const addAccount = "run root in /: /bin/sh -c id -u NAME >/dev/null 2>&1 || " +
		"if command -v useradd >/dev/null; then useradd -m -s /bin/bash NAME; else adduser -D -s /bin/bash NAME; fi"
	same(t, "actions", lines{
		"run node in /srv: /bin/bash -l -c export PATH=/node/bin; one",
		"run root in /srv: /bin/bash -l -c export PATH=/node/bin; pip install a",
		strings.ReplaceAll(addAccount, "NAME", "app"),
		"mkdir /srv/w app",
		"copy [file/=755 file/content=600] to /srv/w/f app",
		strings.ReplaceAll(addAccount, "NAME", "user"),
		"run user in /srv/w: /bin/bash -l -c export PATH=/x:/node/bin; two",
	}, actions(t, r))
	same(t, "attribute", "compatibility", problemOf(t, recipe.Spec{FromTemplate: "base", Docker: true}).Attribute)
}

func TestDockerModeKeepsModesAndOwners(t *testing.T) {
	directory := folder(t, "key", "shared", "private/run.sh")
	for name, mode := range map[string]fs.FileMode{"key": 0o600, "shared": 0o666, "private": 0o770} {
		must(t, os.Chmod(filepath.Join(directory, name), mode))
	}
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	must(t, writer.WriteHeader(&tar.Header{Name: "a", Mode: 0o666, Uid: 7, Gid: 8}))
	must(t, writer.WriteHeader(&tar.Header{Name: "b", Typeflag: tar.TypeLink, Linkname: "a"}))
	must(t, writer.Close())
	write(t, directory, "a.tar", archive.String())

	spec := inDockerMode(from + "COPY key shared /a/\nCOPY --link --chown=0:0 private /b\nADD a.tar key /c\nCOPY --parents --chmod=go+r private/*.sh .")
	spec.Context = directory
	same(t, "actions", lines{
		"copy [file/=755 file/key=600 file/shared=644] to /a/",
		"copy [tree/=750 tree/run.sh=755] to /b 0:0",
		"copy [tree/=755 tree/key=600 tree/a=666,7:8 tree/b=666,7:8] to /c",
		"copy [tree/=755 tree/private/=754 tree/private/run.sh=755] to /",
	}, actions(t, compile(t, spec)))
}

func TestDockerModeWarnsOnlyOfWhatIsTrueInIt(t *testing.T) {
	spec := inDockerMode(from + "RUN useradd -u 1000 user\nRUN --mount=type=tmpfs,target=/t --network=none a\nWORKDIR /root\nCOPY a /tmp/\nCOPY --chmod=600 a /code/")
	spec.Context = folder(t, "a")
	same(t, "warnings", lines{"Files under /tmp do not last", "This mode does not last"}, summariesOf(compile(t, spec)))
}

func TestDigestCoversSettingsThatNoStepHolds(t *testing.T) {
	with := func(spec recipe.Spec, change func(*recipe.Spec)) recipe.Spec {
		change(&spec)
		return spec
	}
	moved := newRemote()
	moved.Images["base.test/linux:1"] = recipe.Image{Digest: "sha256:b2"}
	seen := map[string]string{}
	for name, spec := range map[string]recipe.Spec{
		"default":       inDefaultMode(from),
		"pinned":        with(inDefaultMode(from), func(s *recipe.Spec) { s.PinBase = true }),
		"pinned, moved": with(inDefaultMode(from), func(s *recipe.Spec) { s.PinBase, s.Remote = true, moved }),
		"exported":      with(inDefaultMode(from), func(s *recipe.Spec) { s.ExportEnv = true }),
		"exported base": with(inDefaultMode(from), func(s *recipe.Spec) { s.ExportEnv, s.BaseEnv = true, vars{"A": "1"} }),
		"docker":        inDockerMode(from),
		"docker, moved": with(inDockerMode(from), func(s *recipe.Spec) { s.Remote = moved }),
		"env":           inDockerMode(from + "ENV A=1"),
		"user":          inDockerMode(from + "USER app"),
	} {
		r := compile(t, spec)
		for _, key := range (lines{r.Digest(), strings.Join(r.Summary(), "\n")}) {
			if other, found := seen[key]; found {
				t.Errorf("%s and %s both give %s", name, other, key)
			}
			seen[key] = name
		}
	}
}
