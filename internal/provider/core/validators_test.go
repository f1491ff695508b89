package core

import (
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// refusal returns the detail of the validator's error, or "" if it accepts the value.
func refusal(t *testing.T, check validator.String, value types.String) string {
	var resp validator.StringResponse
	check.ValidateString(t.Context(), validator.StringRequest{Path: path.Root("argument"), ConfigValue: value}, &resp)
	if !resp.Diagnostics.HasError() {
		return ""
	}
	return resp.Diagnostics[0].Detail()
}

func TestSharedChecks(t *testing.T) {
	for _, test := range []struct {
		check     StringCheck
		good, bad []string
	}{
		{NonBlank, []string{"a", " a "}, []string{"", " \t\n"}},
		{VariableName, []string{"PATH", "a.b"}, []string{"", "A=b", "A\x00"}},
		{RFC3339, []string{"2026-12-01T00:00:00Z", "2026-12-01T00:00:00.5+02:00"}, []string{"", "2026-12-01"}},
		{MetadataKey, []string{"owner"}, []string{e2b.CreateIDKey}},
		{TemplateReference, []string{"app", "Team/App:v1.2"}, []string{"", "a/b/c", "app:", "my app"}},
	} {
		for _, value := range test.good {
			if got := refusal(t, test.check, types.StringValue(value)); got != "" {
				t.Errorf("%s %q is refused: %s", test.check.Subject, value, got)
			}
		}
		for _, value := range test.bad {
			if refusal(t, test.check, types.StringValue(value)) == "" {
				t.Errorf("%s %q is accepted", test.check.Subject, value)
			}
		}
		if got := refusal(t, test.check, types.StringNull()) + refusal(t, test.check, types.StringUnknown()); got != "" {
			t.Errorf("a null or unknown %s is refused: %s", test.check.Subject, got)
		}
	}
}

func TestARefusalShowsNoCredential(t *testing.T) {
	echo := StringCheck{Subject: "value", Check: func(text string) error { return errors.New("try " + text) }}
	for value, shown := range map[string]string{
		"https://user:hush-hush@example.com": "example.com",
		"https://example.com/hook/hush-hush": "example.com",
		"example.com?token=hush-hush":        "example.com",
		"TOKEN=hush-hush":                    "TOKEN=",
	} {
		if got := refusal(t, echo, types.StringValue(value)); strings.Contains(got, "hush") || !strings.Contains(got, shown) {
			t.Errorf("%s: got %q, want %q and no credential", value, got, shown)
		}
	}
	if got := refusal(t, RFC3339.ForSecretString()[0], types.StringValue("hush")); strings.Contains(got, "hush") || !strings.HasPrefix(got, "argument: ") {
		t.Errorf("got %q, want the argument's name and not its value", got)
	}
}
