package envd_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestReadFileGivesEachByteOnceOrFails(t *testing.T) {
	const content = "0123456789"
	for name, test := range map[string]struct {
		cutReplies int64
		encoding   string
		wantError  string
	}{
		"a whole reply":           {},
		"replies that break off":  {cutReplies: 2},
		"no reply is whole":       {cutReplies: 9, wantError: "unexpected EOF"},
		"a proxy that compresses": {encoding: "gzip", wantError: "encoded"},
	} {
		t.Run(name, func(t *testing.T) {
			var replies atomic.Int64
			agent := agentBehind(t, func(w http.ResponseWriter, r *http.Request) {
				tftest.Equal(t, "request", r.URL.RawQuery+" "+r.Header.Get("Accept-Encoding"), "path=%2Fa+b&username=root identity")
				w.Header().Set("Content-Length", "10")
				w.Header().Set("Content-Encoding", test.encoding)
				sent := content
				if nth := replies.Add(1); nth <= test.cutReplies {
					sent = content[:6/nth]
				}
				_, _ = w.Write([]byte(sent))
			})
			var got strings.Builder
			endsWith(t, agent.ReadFile(t.Context(), "/a b", &got), test.wantError)
			if test.wantError == "" {
				tftest.Equal(t, "content", got.String(), content)
			}
		})
	}
}
