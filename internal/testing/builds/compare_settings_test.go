package builds_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b/envd"
	"github.com/e2b-tf/terraform-provider-e2b/internal/shell"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

// standardPath is Docker's default, which the cases leave out of their env.
const standardPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

var shellVariableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func (r *rig) checkEnv(want outcome, mode string, box sandbox) {
	r.t.Helper()
	var inState map[string]string
	must(r.t, json.Unmarshal([]byte(r.Attr(fixture.App, "env")), &inState))
	maps.DeleteFunc(inState, func(name, value string) bool { return name == "PATH" && value == standardPath })
	tftest.Equal(r.t, "env in state", inState, want.Env)

	if mode != dockerMode || len(want.Env) == 0 {
		return
	}
	seen := box.environment(nil)
	for name, value := range want.Env {
		switch {
		case name == "PATH":
			// E2B needs the standard folders, so they may follow.
			if !strings.HasPrefix(seen[name]+":", value+":") {
				r.t.Errorf("a command's PATH is %q, want it to start with %q", seen[name], value)
			}
		case shellVariableName.MatchString(name):
			tftest.Equal(r.t, name+" in a command", seen[name], value)
		}
	}
}

// movedByProfile gives the directory of a sandbox's commands for the recorded cases whose profile changes it.
// Unlike Docker, E2B starts each such command in a login shell.
var movedByProfile = map[string]string{"bashrc-cd": "/project"}

// checkUserAndWorkdir looks at a command that asks for neither.
func (r *rig) checkUserAndWorkdir(c buildCase, mode string, box sandbox, files tree) {
	r.t.Helper()
	want := c.Docker
	users, groups := files.accounts("/etc/passwd"), files.accounts("/etc/group")
	defaultUser := map[string]string{dockerMode: "root", e2bMode: "user"}[mode]
	user, group, hasGroup := strings.Cut(cmp.Or(want.RunsAs, want.User, defaultUser), ":")
	account := users.find(user)
	if account == nil {
		r.t.Fatalf("/etc/passwd has no %s", user)
	}
	if !hasGroup {
		group = account[3]
	}
	defaultWorkdir := map[string]string{dockerMode: "/", e2bMode: "/home/user"}[mode]
	workdir := cmp.Or(c.SandboxWorkdir, movedByProfile[c.Name], want.Workdir, defaultWorkdir)

	// The comparison goes by identity, since either path may lead through a link.
	script := `PATH=/usr/bin:/bin; echo "$(id -u):$(id -g)"; if [ . -ef ` + shell.Quote(workdir) + ` ]; then echo ` + shell.Quote(workdir) + `; else pwd; fi`
	tftest.Equal(r.t, "user and directory of a command", box.output(envd.Command{Script: script}), account[2]+":"+groups.id(group)+"\n"+workdir+"\n")
}

var plainWord = regexp.MustCompile(`[\w./-]+`)

// checkCommand looks at the start command's text. What it does is among the files.
func (r *rig) checkCommand(want outcome) {
	r.t.Helper()
	got := fixture.LaunchedBuild(r.Workspace, r.Attr(fixture.App, "reference")).Request.StartCmd
	if isBareREPL := slices.Equal(want.Command, []string{"python3"}); isBareREPL || len(want.Command) == 0 {
		tftest.Equal(r.t, "start command", got, "")
		return
	}
	rest := got
	for _, word := range plainWord.FindAllString(strings.Join(want.Command, " "), -1) {
		var found bool
		if _, rest, found = strings.Cut(rest, word); !found {
			r.t.Fatalf("the start command is %q, want %q", got, want.Command)
		}
	}
}
