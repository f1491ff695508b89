package guest

import (
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
)

// Whatever text the model accepts, a real bash must read the same way.
func TestExpandAgreesWithBash(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("needs bash on the PATH")
	}
	pieces := []string{
		"a", " ", "\n", "é", "'", `"`, "`", `\`, `\\`, "{", "}", "(", ")", "*", "/", "$/", `\$`, "$SET", "$UNSET", "${SET}",
		"${UNSET:-$}", "${UNSET:-d}", "${EMPTY:-$SET}", "${EMPTY-d}", "${SET:+x}", "${EMPTY:+x}", "${EMPTY+x}", "${UNSET:-${SET}}", "$1",
	}
	random := rand.New(rand.NewPCG(1, 2))
	var script strings.Builder
	var texts, wants []string
	for len(texts) < 2000 {
		var built strings.Builder
		for range 1 + random.IntN(6) {
			built.WriteString(pieces[random.IntN(len(pieces))])
		}
		text := built.String()
		if random.IntN(2) == 0 {
			text = envEscaper.Replace(text)
		}
		// $$ is the process ID, which cannot agree.
		if want, err := expand(text, map[string]string{"SET": "s t", "EMPTY": ""}); err == nil && !strings.Contains(text, "$$") {
			texts, wants = append(texts, text), append(wants, want)
			script.WriteString(`printf '%s\0' "` + text + "\"\n")
		}
	}

	bash := exec.Command("bash", "--norc", "--noprofile")
	bash.Dir, bash.Env, bash.Stdin = t.TempDir(), []string{"SET=s t", "EMPTY=", "PATH="}, strings.NewReader(script.String())
	output, err := bash.Output()
	must(t, err)
	got := strings.Split(string(output), "\x00")
	for i, want := range wants {
		if got[i] != want {
			t.Fatalf("bash reads %q as %q, the model as %q", texts[i], got[i], want)
		}
	}
}
