package shell_test

import (
	"math/rand/v2"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/e2b-tf/terraform-provider-e2b/internal/shell"
)

func TestJoin(t *testing.T) {
	for want, words := range map[string][]string{
		`pip install a==1 @x/y 'b>=1,<2'`: {"pip", "install", "a==1", "@x/y", "b>=1,<2"},
		`echo '' 'it'"'"'s' '~' 'é'`:      {"echo", "", "it's", "~", "é"},
		`'A=b' c=d`:                       {"A=b", "c=d"},
		`'time' time`:                     {"time", "time"},
		``:                                nil,
	} {
		if got := shell.Join(words); got != want {
			t.Errorf("Join(%q) = %s, want %s", words, got, want)
		}
	}
}

func TestBashReadsBackAnyWords(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs bash")
	}
	pieces := append(strings.Split(" \t\n\r'\"`$\\!#&*;<>?[]{}()|~=-,%é😀a", ""), "$HOME", "$(echo x)", "{a,b}", "\\\n")
	random := rand.New(rand.NewPCG(1, 2))
	words := make([]string, 3000)
	for i := range words {
		for range random.IntN(8) {
			words[i] += pieces[random.IntN(len(pieces))]
		}
	}
	bash := exec.CommandContext(t.Context(), "bash")
	bash.Dir, bash.Stdin = t.TempDir(), strings.NewReader(shell.Join(append([]string{"printf", `%s\0`}, words...)))
	output, err := bash.Output()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(append(words, ""), strings.Split(string(output), "\x00")); diff != "" {
		t.Errorf("bash read other words (-want +got):\n%s", diff)
	}
}
