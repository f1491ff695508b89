package functions_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestFunctions(t *testing.T) {
	w := fixture.OnCloud(t)
	// Functions need no credentials.
	delete(w.Env, "E2B_API_KEY")
	w.Write("e2b.toml", "\uFEFFid = \"abc\"\r\nname = \"app\"\r\ncpu_count = 4\r\n[extra]\r\nname = 1\r\n")
	calls := [][2]string{
		{`wait_for_port(8000)`, `[ -n "$(ss -Htuln sport = :8000)" ]`},
		{`wait_for_url("http://localhost")`, `[ "$(curl -sg -m 10 -o /dev/null -w '%{http_code}' http://localhost)" = 200 ]`},
		{`wait_for_url("http://localhost", 401)`, `[ "$(curl -sg -m 10 -o /dev/null -w '%{http_code}' http://localhost)" = 401 ]`},
		{`wait_for_file("/a b")`, `[ -e '/a b' ]`},
		{`wait_for_process("nginx")`, `pgrep -- nginx > /dev/null`},
		{`sandbox_url("iabc", 3000)`, "https://3000-iabc.e2b.app"},
		{`sandbox_url("iabc", 80, "https://E2B.example.com/")`, "https://80-iabc.e2b.example.com"},
		{`hourly_cost(2, 512)`, "0.1089"},
		{
			`decode_e2b_toml(file("e2b.toml"))`,
			`{"cpu_count":4,"dockerfile":null,"memory_mb":null,"name":"app","ready_cmd":null,"start_cmd":null,"template_id":"abc"}`,
		},
	}
	w.Config(outputsOfCalls(calls)).TryApply().Succeeds()
	for i, call := range calls {
		tftest.Equal(t, call[0], w.Output(fmt.Sprint("call", i)), call[1])
	}
}

// Only the CLI runs the parameters' validators. TestResultsAndErrors has the other errors.
func TestBadFunctionArguments(t *testing.T) {
	calls := [][2]string{
		{`wait_for_port(70000)`, "between 1 and 65535"},
		{`wait_for_url("http://localhost", 20)`, "between 100 and 599"},
		{`sandbox_url("iabc", 80, null)`, "must not be null"},
		{`hourly_cost(-1, 512)`, "got: -1"},
		{`decode_e2b_toml("id = \"a\"\nmemory_mb = \"2GB\"")`, "line 2, at memory_mb"},
	}
	result := fixture.OnCloud(t).Config(outputsOfCalls(calls)).TryPlan()
	for _, call := range calls {
		result.Fails(call[1])
	}
}

func outputsOfCalls(calls [][2]string) string {
	var config strings.Builder
	for i, call := range calls {
		fmt.Fprintf(&config, "output \"call%d\" {\n  value = provider::e2b::%s\n}\n", i, call[0])
	}
	return config.String()
}

func TestMigratingFromAnE2BTOML(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Template(fixture.Debian))
	w.TryApply().Succeeds()
	id := w.Attr(fixture.App, "id")
	w.Remove(tftest.StateFile)

	w.Write("e2b.Dockerfile", "FROM debian:12\n")
	w.Write("e2b.toml", fmt.Sprintf("template_id = %q\ntemplate_name = \"app\"\ndockerfile = \"e2b.Dockerfile\"\nstart_cmd = \"serve\"\nmemory_mb = 512\n", id))
	w.Config(`
locals { legacy = provider::e2b::decode_e2b_toml(file("e2b.toml")) }
import {
  to = e2b_template.app
  id = local.legacy.template_id
}
resource "e2b_template" "app" {
  name       = local.legacy.name
  dockerfile = local.legacy.dockerfile
  start_cmd  = local.legacy.start_cmd
  ready_cmd  = coalesce(local.legacy.ready_cmd, provider::e2b::wait_for_port(80))
  cpu_count  = local.legacy.cpu_count
  memory_mb  = local.legacy.memory_mb
}`).Apply()
	build := fixture.LaunchedBuild(w, "app")
	tftest.Equal(t, "template, CPUs and memory", fmt.Sprint(build.TemplateID, " ", build.CPUCount, build.MemoryMB), id+" 2 512")
	tftest.Equal(t, "ready command has the port", strings.Contains(build.Request.ReadyCmd, "sport = :80"), true)
}
