package e2b_test

import (
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

func TestSpellingRules(t *testing.T) {
	for _, test := range []struct {
		check            func(string) error
		value, wantError string
	}{
		{e2b.CheckTemplateName, "my-app_2", ""},
		{e2b.CheckTemplateName, " My App ", `"my-app"`},
		{e2b.CheckTemplateName, "team/app", "without a team or a tag"},
		{e2b.CheckTemplateName, "", "1 to 128"},
		{e2b.CheckTagSpelling, "v1.2", ""},
		{e2b.CheckTagSpelling, "V1+2", `"v1-2"`},
		{e2b.CheckTagSpelling, "aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa", "build ID"},
		{e2b.CheckSandboxID, "i0abc", ""},
		{e2b.CheckSandboxID, "i-1", "only lower-case"},
	} {
		err := test.check(test.value)
		if (err != nil) != (test.wantError != "") || err != nil && !strings.Contains(err.Error(), test.wantError) {
			t.Errorf("%q: got %v, want %q", test.value, err, test.wantError)
		}
	}
}
