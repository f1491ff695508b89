package ready_test

import (
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/ready"
)

func must(command string, err error) string {
	if err != nil {
		panic(err)
	}
	return command
}

// A change to any of these rebuilds every template that uses it.
func TestTheCommandsAreFrozen(t *testing.T) {
	for got, want := range map[string]string{
		ready.Port(8000): `[ -n "$(ss -Htuln sport = :8000)" ]`,
		must(ready.URL("http://localhost/?a&b", 204)): `[ "$(curl -sg -m 10 -o /dev/null -w '%{http_code}' 'http://localhost/?a&b')" = 204 ]`,
		must(ready.File("/tmp/a b")):                  `[ -e '/tmp/a b' ]`,
		must(ready.Process("python3.12")):             `pgrep -- 'python3\.12' > /dev/null`,
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWhatCouldNeverSucceedIsRefused(t *testing.T) {
	url := func(address string) (string, error) { return ready.URL(address, 200) }
	for _, refusal := range []struct {
		write  func(string) (string, error)
		inputs []string
	}{
		{url, []string{"", "localhost:8000", "-K/etc/x", "ftp://localhost", "http://", "http://localhost/a b"}},
		{ready.File, []string{"", " ", "~/ready", "a\x00"}},
		{ready.Process, []string{"", "/usr/bin/nginx", "a\nb"}},
	} {
		for _, input := range refusal.inputs {
			if command, err := refusal.write(input); err == nil || !strings.Contains(err.Error(), "such as") {
				t.Errorf("%q gave %q, %v", input, command, err)
			}
		}
	}
}
