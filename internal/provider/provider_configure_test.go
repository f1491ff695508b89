package provider

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

// No client is made here, so the cloud's URL is only ever compared.
func TestWhereSettingsComeFrom(t *testing.T) {
	const currentLogin, oldLogin = `{"version":2,"projectApiKey":"saved","projectId":"p"}`, `{"teamApiKey":"saved","teamId":"p"}`
	type resolved struct{ api, envd, key, team string }
	for name, c := range map[string]struct {
		env         map[string]string
		blockDomain string
		blockURL    string
		login       string
		want        resolved
	}{
		"the CLI's login":  {login: currentLogin, want: resolved{"https://api.e2b.app", "https://sandbox.e2b.app", "saved", "p"}},
		"an older login":   {login: oldLogin, want: resolved{"https://api.e2b.app", "https://sandbox.e2b.app", "saved", "p"}},
		"a key of its own": {env: map[string]string{"E2B_API_KEY": "k"}, login: currentLogin, want: resolved{"https://api.e2b.app", "https://sandbox.e2b.app", "k", ""}},
		"only a domain, which gets no saved key": {
			env: map[string]string{"E2B_DOMAIN": "https://Corp.test/"}, login: currentLogin,
			want: resolved{"https://api.corp.test", "https://49983-s.corp.test", "", ""},
		},
		"only a URL": {
			env:  map[string]string{"E2B_API_URL": "https://api.corp.test", "E2B_PROJECT_ID": "new", "E2B_TEAM_ID": "old"},
			want: resolved{"https://api.corp.test", "https://49983-s.corp.test", "", "new"},
		},
		"a URL in the block": {
			env: map[string]string{"E2B_DOMAIN": "other.test"}, blockURL: "https://api.corp.test",
			want: resolved{"https://api.corp.test", "https://49983-s.corp.test", "", ""},
		},
		"a domain in the block": {
			env: map[string]string{"E2B_API_URL": "https://other.test", "E2B_SANDBOX_URL": "https://other.test"}, blockDomain: "corp.test",
			want: resolved{"https://api.corp.test", "https://49983-s.corp.test", "", ""},
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, variable := range []string{"API_KEY", "API_URL", "DOMAIN", "SANDBOX_URL", "PROJECT_ID", "TEAM_ID", "ADMIN_TOKEN"} {
				t.Setenv("E2B_"+variable, c.env["E2B_"+variable])
			}
			home := t.TempDir()
			t.Setenv("HOME", home)
			t.Setenv("USERPROFILE", home)
			if err := os.Mkdir(filepath.Join(home, ".e2b"), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(filepath.Join(home, ".e2b", "config.json"), []byte(c.login), 0o600); err != nil {
				t.Fatal(err)
			}

			config, diags := providerModel{Domain: types.StringValue(c.blockDomain), APIURL: types.StringValue(c.blockURL)}.clientConfig()
			if got := (resolved{config.API(), config.Envd("s", ""), config.APIKey, config.TeamID}); got != c.want {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
			if diags.HasError() != (c.want.key == "") {
				t.Errorf("diagnostics: %v", diags)
			}
		})
	}
}
