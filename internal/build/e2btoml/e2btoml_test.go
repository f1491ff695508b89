package e2btoml_test

import (
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/e2btoml"
)

const current = `# This is a config for an E2B sandbox template.
team_id = "ac3e0000-0000-4000-8000-000000000001"
template_id = "abc123"
template_name = "analyst"
dockerfile = "docker/e2b.Dockerfile"
start_cmd = """
cd /app
./serve"""
ready_cmd = 'test -f /ready'
cpu_count = 4
memory_mb = 2_048
`

func TestEverySpellingGivesTheSameTemplate(t *testing.T) {
	want := e2btoml.Config{
		TemplateID: "abc123", Name: "analyst", Dockerfile: "docker/e2b.Dockerfile",
		StartCmd: "cd /app\n./serve", ReadyCmd: "test -f /ready", CPUCount: 4, MemoryMB: 2048,
	}
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(current) }
	for name, source := range map[string]string{
		"as written":         current,
		"BOM and CRLF":       "\uFEFF" + with("\n", "\r\n"),
		"former keys":        with("template_id", "id", "template_name", "name"),
		"new keys win":       current + "id = \"old\"\nname = \"old\"\n",
		"extra tables":       current + "[build]\nname = \"other\"\ncpu_count = \"many\"\n[[env]]\nid = 1\n",
		"former keys reused": current + "id = 5\n[name]\nfirst = \"a\"\n",
		"loose numbers":      with("= 4", `= "4"`, "2_048", "2048.0"),
		"Windows path":       with("docker/", `docker\\`),
		"upper-case name":    with(`"analyst"`, `" Analyst"`),
		"no final newline":   strings.TrimSpace(current),
	} {
		if got, err := e2btoml.Decode(source); got != want || err != nil {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestAbsentAndBlankAreZero(t *testing.T) {
	got, err := e2btoml.Decode("template_id = \"abc\"\nstart_cmd = \" \"\n")
	if got != (e2btoml.Config{TemplateID: "abc"}) || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestErrorsGiveTheLine(t *testing.T) {
	for source, want := range map[string]string{
		"id = \"a\"\r\n\r\nmemory_mb = \"2GB\"": "line 3, at memory_mb: it must be a whole number above 0, without a unit, not 2GB",
		"\uFEFFid = \"a\"\ncpu_count = 1.5":     "line 2, at cpu_count: it must be a whole number",
		"cpu_count = 0":                         "line 1, at cpu_count: it must be a whole number",
		"\n\nstart_cmd = [\"a\"]":               "line 3, at start_cmd: it must be text in quotes",
		"id = \"a\"\ndockerfile = \"b\nx = 1":   "line 2, at dockerfile",
		"id = \"a\"\ndockerfile\nx = 1":         "line 2",
		"id = \"a\"\ndockerfile =\nx = 1":       "line 2",
		"id = \"a\"\nid = \"b\"":                "line 2",
		"./agent/e2b.toml":                      `Pass file("./agent/e2b.toml")`,
		"[template]\ntemplate_id = \"a\"":       "above its first [table]",
		"":                                      "this is no e2b.toml",
	} {
		if _, err := e2btoml.Decode(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}
