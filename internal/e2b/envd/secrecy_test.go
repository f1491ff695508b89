package envd_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b/envd"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/reference"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
)

func omitsSecrets(t *testing.T, text string) {
	t.Helper()
	if at := strings.IndexAny(text, "QZ"); at >= 0 {
		t.Errorf("a secret shows: %.80s", text[max(at-20, 0):])
	}
}

func TestASecretAcrossTheCutOfALongLineIsHidden(t *testing.T) {
	const secret = "QZQQZZ&QQQZZZQZZQ"
	// The line is cut when a frame takes it to 64 KiB: at its end, or 1 KiB before.
	for _, after := range []int{0, 1 << 10} {
		for _, inside := range []int{1, 3, 8, len(secret) - 1} {
			line := strings.Repeat("x", 64<<10-after-inside) + secret + strings.Repeat("x", 2<<10)
			var shown string
			err := printing(t, line[:64<<10], line[64<<10:]).
				Run(t.Context(), envd.Command{Secrets: []string{secret}, OnLine: func(line string) { shown += line }})
			omitsSecrets(t, shown+err.Error())
			if strings.Count(shown, "x") != strings.Count(line, "x") {
				t.Error("output was lost")
			}
		}
	}
}

func TestTheAgentsErrorsDoNotQuoteTheRequest(t *testing.T) {
	command := envd.Command{Script: "login --password ZZQQ", Env: map[string]string{"SETTING": `QZ&"QZQ`}}
	quoted := fmt.Sprintf("cannot start %q with %q: no memory", command.Script, command.Env)

	s := simulateRunning(t)
	s.Inject(simulator.Fault{Match: simulator.Request.IsWrite, Reply: simulator.ErrorReply(400, quoted)})
	refused := s.agent().Run(t.Context(), command)

	s.Inject(simulator.Fault{Route: simulator.RouteEnvdWriteFile, Reply: simulator.ErrorReply(400, `cannot write "a: QZQZ\nb: ZZ": no memory`)})
	unwritten := s.agent().WriteFile(t.Context(), "/a", "a: QZQZ\nb: ZZ")

	message, _ := json.Marshal(quoted)
	stream := reference.Response{Status: http.StatusOK}
	stream.Frames = []reference.Frame{{JSON: fmt.Appendf(nil, `{"error":{"code":"internal","message":%s}}`, message)}}
	inStream := agentBehind(t, stream.ServeHTTP).Run(t.Context(), command)

	for _, err := range []error{refused, unwritten, inStream} {
		endsWith(t, err, "no memory")
		omitsSecrets(t, fmt.Sprint(err))
	}
}

func TestOutputHidesOnlyTheVariablesThatLookLikeCredentials(t *testing.T) {
	err := printing(t, "production QZQZQZ").Run(t.Context(), envd.Command{Env: map[string]string{"STAGE": "production", "API_TOKEN": "QZQZQZ"}})
	endsWith(t, err, "production [redacted]")
}
