package account

import (
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

func TestArgumentChecks(t *testing.T) {
	for _, test := range []struct {
		check            core.StringCheck
		value, wantError string
	}{
		{secretName, "api-token_2", ""},
		{secretName, "My Token", `"my-token"`},
		{secretName, "sec_x", "keeps the prefix"},
		{secretName, strings.Repeat("a", 129), "1 to 128"},
		{volumeName, "Survey-data_2", ""},
		{volumeName, "a b", "only letters"},
		{volumeName, "", "only letters"},
		{webhookURL, "http://localhost:8080/e2b", ""},
		{webhookURL, "example.com/e2b", "HTTP or HTTPS URL"},
		{webhookURL, "ftp://example.com", "HTTP or HTTPS URL"},
		{webhookURL, "https://:443", "HTTP or HTTPS URL"},
		{webhookEvent, "sandbox.lifecycle.killed", ""},
		{webhookEvent, "killed", "sandbox.lifecycle.killed"},
	} {
		err := test.check.Check(test.value)
		if (err != nil) != (test.wantError != "") || err != nil && !strings.Contains(err.Error(), test.wantError) {
			t.Errorf("%s %q: got %v, want %q", test.check.Subject, test.value, err, test.wantError)
		}
	}
}
