package provider_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func closedURL() string {
	server := httptest.NewServer(http.NotFoundHandler())
	server.Close()
	return server.URL
}

func TestCredentialErrorsNameTheCause(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Template(fixture.Debian))

	w.Env["E2B_API_KEY"] = "e2b_" + strings.Repeat("0", 40)
	w.TryPlan().Fails("401", "Invalid API key", "api_key").Omits(w.Env["E2B_API_KEY"])

	delete(w.Env, "E2B_API_KEY")
	w.Run("validate").Succeeds()
	w.Write("../home/unused", "")
	w.Env["HOME"] = w.Path("../home")
	w.Write("../home/.e2b/config.json", fmt.Sprintf(`{"version": 2, "projectApiKey": %q}`, simulator.APIKey))
	w.TryPlan().Fails("Missing E2B API key", "E2B_API_KEY", "E2B's own cloud only")
}

func TestAnUnreachableURLIsNamed(t *testing.T) {
	url := closedURL()
	w := fixture.OnCloud(t).Config(fixture.ProviderBlock(fmt.Sprintf("api_url = %q\nmax_retries = 1", url)) + fixture.Sandbox(""))
	w.TryApply().Fails("no reply from "+url, "refused", "api_url")
	tftest.Equal(t, "state", w.Addresses(), nil)
}

func TestBadProviderSettings(t *testing.T) {
	with := func(arguments string) string { return fixture.ProviderBlock(arguments) + fixture.Sandbox("") }
	fixture.CheckRefusals(t, map[string]fixture.BadInput{
		"URL without a scheme": fixture.Bad(with(`api_url = "localhost:3000"`), "Invalid api_url", "https://"),
		"path for a CA":        fixture.Bad(with(`ca_cert_pem = "ca.pem"`), "no PEM certificate", "file("),
		"negative retries":     fixture.Bad(with(`max_retries = -1`), "max_retries"),
	})
}

func TestTheBlockBeatsTheEnvironmentAndIsForgiving(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Env["E2B_API_URL"], w.Env["E2B_SANDBOX_URL"], w.Env["E2B_API_KEY"] = closedURL(), closedURL(), simulator.OtherTeamAPIKey
	w.Config(fixture.ProviderBlock(fmt.Sprintf("api_url = \"%s/\"\napi_key = \" %s\\n\"", w.URL, simulator.APIKey)) + fixture.Sandbox(`files = { "/a" = "" }`)).Apply()
	fixture.TheSandbox(w)
	if agent := w.Sim.Requests()[0].Header.Get("User-Agent"); !strings.HasPrefix(agent, "terraform-provider-e2b/") {
		t.Errorf("User-Agent is %q", agent)
	}
}

func TestNullAndEmptyProviderSettingsFallBack(t *testing.T) {
	w := fixture.OnCloud(t)
	for _, empty := range []struct{ text, headers string }{{"null", "null"}, {`""`, "{}"}} {
		arguments := "max_retries = null\nheaders = " + empty.headers
		for _, name := range []string{"api_key", "api_url", "domain", "sandbox_url", "team_id", "admin_token", "ca_cert_pem"} {
			arguments += "\n" + name + " = " + empty.text
		}
		w.Config(fixture.ProviderBlock(arguments) + fixture.EveryKindOfCall).Apply()
	}
	fixture.CheckBuildCount(w, 1)
}

func TestOnlyTheAPIURLIsSet(t *testing.T) {
	w := fixture.OnSelfHosted(t)
	delete(w.Env, "E2B_SANDBOX_URL")
	w.Config(fixture.EveryKindOfCall).Apply()
	tftest.Equal(t, "commands sent", len(w.Sim.Requests(simulator.RouteEnvdStart)), 1)
	tftest.Equal(t, "domain", w.Attr(fixture.Box, "domain"), "null")
}

func TestAnAdminTokenStandsInForAKey(t *testing.T) {
	w := fixture.OnSelfHosted(t).Config(fixture.Sandbox(""))
	delete(w.Env, "E2B_API_KEY")
	w.Env["E2B_ADMIN_TOKEN"] = simulator.AdminToken
	w.TryPlan().Fails("set team_id too")
	w.Env["E2B_TEAM_ID"] = simulator.TeamID
	w.Apply()
	fixture.TheSandbox(w)
}

func TestAKeyInTheEnvironmentBesideATeamInTheBlock(t *testing.T) {
	operator := fmt.Sprintf("admin_token = %q\nteam_id = %q\n", simulator.AdminToken, simulator.TeamID)
	w := fixture.OnSelfHosted(t).Config(fixture.ProviderBlock(operator) + fixture.Sandbox(""))
	w.Plan().Says("E2B_API_KEY picks the team")
	w.Config(fixture.ProviderBlock(operator+fmt.Sprintf("api_key = %q", simulator.APIKey)) + fixture.Sandbox(""))
	tftest.Equal(t, "warnings", w.Plan().Warnings, nil)
}

func TestSelfHostedBehindAGateway(t *testing.T) {
	t.Parallel()
	sim := simulator.New(simulator.Config{Generation: simulator.SelfHosted})
	defer sim.Close()
	gateway := httptest.NewTLSServer(http.StripPrefix("/e2b", sim))
	defer gateway.Close()
	w := tftest.On(t, sim, gateway.URL+"/e2b")

	w.Config(fixture.Sandbox("")).TryApply().Fails("certificate", "ca_cert_pem")

	w.Write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: gateway.Certificate().Raw})))
	w.Config(fixture.ProviderBlock(`ca_cert_pem = file("ca.pem")`+"\n"+`headers = { X-Gateway = "let-me-in" }`) + fixture.EveryKindOfCall).Apply()
	for _, request := range sim.Requests() {
		toAPI := request.Route != simulator.RouteUpload && request.Route != simulator.RouteEnvdStart && request.Route != simulator.RouteEnvdHealth
		for _, header := range []string{"X-Gateway", "X-API-Key"} {
			tftest.Equal(t, header+" sent with "+request.Path, request.Header.Get(header) != "", toAPI)
		}
	}
	w.Destroy()
}

func TestSettingsUnknownOnTheFirstPlan(t *testing.T) {
	w := fixture.OnSelfHosted(t)
	w.Env["E2B_API_URL"] = closedURL()
	delete(w.Env, "E2B_API_KEY")
	config := func(generation int) string {
		return fixture.UnknownUntilApply(fmt.Sprintf("{ url = %q, key = %q, generation = %d }", w.URL, simulator.APIKey, generation)) +
			fixture.ProviderBlock("api_url = terraform_data.late.output.url\napi_key = terraform_data.late.output.key") + fixture.EveryKindOfCall
	}
	w.Config(config(1)).Plan().Does("create terraform_data.late", "create "+fixture.App, "create "+fixture.Box)
	tftest.Equal(t, "requests during the plan", len(w.Sim.Requests()), 0)
	w.Apply()

	w.Config(config(2)).Apply().Does("update terraform_data.late").Says("Not checked against E2B")
	w.Config(config(3)+`data "e2b_templates" "all" {}`).TryPlan().Fails("not known yet", "depends_on")
}

func TestOnlyATrueNotFoundDropsState(t *testing.T) {
	t.Parallel()
	sim := simulator.New(simulator.Config{Generation: simulator.SelfHosted})
	w := tftest.On(t, sim, tftest.Listen(t, sim)).Config(fixture.ProviderBlock("max_retries = 0") + fixture.Template(fixture.Debian) + fixture.Sandbox(""))
	w.Apply()
	html := http.Header{"Content-Type": {"text/html"}}
	for name, reply := range map[string]*simulator.Reply{
		"an HTML page":          {Status: 404, Header: html, Body: "<html>Not Found</html>"},
		"not from E2B":          {Status: 200, Header: html, Body: "<html>Sign in</html>"},
		"200 with 0 bytes":      {Status: 200},
		"lacks the route":       simulator.ErrorReply(404, "validation error: no matching operation was found"),
		"answered 404: Unknown": simulator.ErrorReply(404, "Unknown"),
		"another team":          simulator.ErrorReply(403, "You don't have access to this template"),
		"not followed":          {Status: 302, Header: http.Header{"Location": {w.URL + "/health"}}},
	} {
		fault := w.Sim.Inject(simulator.Fault{Reply: reply, Times: simulator.Always})
		w.TryApply().Fails(name)
		w.TryApply("-destroy", "-refresh=false").Fails(name)
		tftest.Equal(t, "state after "+name, w.Addresses(), []string{fixture.Box, fixture.App})
		fault.Remove()
	}
	w.Env["E2B_API_URL"] = w.URL + "/wrong"
	w.TryApply().Fails("wrong path")
	w.Env["E2B_API_URL"] = w.URL
	w.Settled()

	fixture.CallAsTeammate(w, "DELETE", "/sandboxes/"+w.Attr(fixture.Box, "id"), "")
	fixture.CallAsTeammate(w, "DELETE", "/templates/app", "")
	w.Apply().Does("create "+fixture.App, "create "+fixture.Box)
}
