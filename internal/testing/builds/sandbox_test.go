package builds_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b/envd"
)

// sandbox is a sandbox that was started as application code starts one, without Terraform.
type sandbox struct {
	t     *testing.T
	agent envd.Agent
}

func (r *rig) launch(template string, env map[string]string) sandbox {
	r.t.Helper()
	created, err := r.api.CreateSandbox(r.t.Context(), e2b.NewSandbox{Template: template, TimeoutSeconds: 3600, Env: env})
	must(r.t, err)
	return sandbox{r.t, envd.Of(r.api, created.Connection)}
}

// output runs a command, and returns exactly what it wrote to stdout, without anything that a profile prints.
func (s sandbox) output(command envd.Command) string {
	s.t.Helper()
	const marker = "output follows"
	command.Script = "set -o pipefail; echo " + marker + "; {\n" + command.Script + "\n} | PATH=/usr/bin:/bin base64"
	var all strings.Builder
	command.OnLine = func(line string) { all.WriteString(line) }
	must(s.t, s.agent.Run(s.t.Context(), command))

	_, encoded, _ := strings.Cut(all.String(), marker)
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	must(s.t, err)
	return string(decoded)
}

// outputAsRoot is output for a script that must not depend on the template's user, directory or PATH.
func (s sandbox) outputAsRoot(script string) string {
	s.t.Helper()
	return s.output(envd.Command{Script: "cd /; PATH=/usr/sbin:/usr/bin:/sbin:/bin; " + script, User: "root", Workdir: "/"})
}

// environment returns the variables that a command sees, given the command's own.
func (s sandbox) environment(own map[string]string) map[string]string {
	s.t.Helper()
	env := map[string]string{}
	listed := s.output(envd.Command{Script: `for name in $(compgen -e); do printf '%s=%s\0' "$name" "${!name}"; done`, Env: own})
	for entry := range strings.SplitSeq(strings.TrimSuffix(listed, "\x00"), "\x00") {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	return env
}
