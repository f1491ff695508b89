package credentials

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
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
			home := t.TempDir()
			t.Setenv("HOME", home)
			t.Setenv("USERPROFILE", home)
			if err := os.Mkdir(filepath.Join(home, ".e2b"), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(filepath.Join(home, ".e2b", "config.json"), []byte(c.login), 0o600); err != nil {
				t.Fatal(err)
			}

			config, problems := Resolve(Settings{Domain: c.blockDomain, APIURL: c.blockURL}, environment(c.env))
			if got := (resolved{config.API(), config.Envd("s", ""), config.APIKey, config.TeamID}); got != c.want {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
			if (len(problems) > 0) != (c.want.key == "") {
				t.Errorf("problems: %v", problems)
			}
		})
	}
}

func environment(variables map[string]string) func(string) string {
	return func(name string) string { return variables[name] }
}

func TestProblemsNameTheirSourceAndShowNoSecret(t *testing.T) {
	const local = "http://127.0.0.1:1"
	for name, c := range map[string]struct {
		given           Settings
		env             map[string]string
		setting, detail string
		warning         bool
	}{
		"a password in the URL": {given: Settings{APIURL: "http://me:hunter2@127.0.0.1"}, setting: "api_url", detail: "api_url must not hold"},
		"a line break in a variable": {
			given: Settings{APIURL: local}, env: map[string]string{"E2B_API_KEY": "hunter2\nx"},
			setting: "api_key", detail: "The environment variable E2B_API_KEY holds a line break",
		},
		"a bad header name": {
			given: Settings{APIURL: local, Headers: map[string]string{"a b": "hunter2"}}, setting: "headers", detail: `"a b" is not a header name`,
		},
		"a domain with a path":          {given: Settings{Domain: "127.0.0.1/api"}, setting: "domain", detail: "bare domain"},
		"no key":                        {given: Settings{APIURL: local}, setting: "api_key", detail: "E2B's own cloud only"},
		"an admin token without a team": {given: Settings{APIURL: local, AdminToken: "hunter2"}, setting: "api_key", detail: "set team_id too"},
		"a key in the environment beside an admin token": {
			given: Settings{APIURL: local, AdminToken: "a", TeamID: "t"}, env: map[string]string{"E2B_API_KEY": "hunter2"},
			setting: "team_id", detail: "may not be team_id", warning: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, problems := Resolve(c.given, environment(c.env))
			if len(problems) != 1 {
				t.Fatalf("got %+v, want one problem", problems)
			}
			got := problems[0]
			if got.Setting != c.setting || got.Warning != c.warning || !strings.Contains(got.Detail, c.detail) || strings.Contains(got.Detail, "hunter2") {
				t.Errorf("got %+v", got)
			}
		})
	}
}
