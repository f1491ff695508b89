package network_test

import (
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestAllowlistsFailClosedAndChangeInPlace(t *testing.T) {
	tftest.OnBoth(t, func(_ *testing.T, w *tftest.Workspace) {
		w.Config(fixture.Sandbox(fixture.NetworkBlock("allow_internet_access = false"))).Apply()
		fixture.CheckReaches(w, "")
		for _, step := range []struct{ block, reachable string }{
			{fixture.NetworkBlock("allow_internet_access = false\nallow_out = [\"GitHub.com\"]"), "github.com"},
			{fixture.NetworkBlock(`allow_out = ["*.github.com", "192.0.2.0/24"]`), "api.github.com 192.0.2.1"},
			{fixture.NetworkBlock("allow_out = []"), ""},
			{fixture.NetworkBlock("allow_out = [\"192.0.2.1\"]\ndeny_out = [\"198.51.100.0/24\"]"), "192.0.2.1"},
			{fixture.NetworkBlock("allow_out = [\"github.com\"]\ndeny_out = [\"0.0.0.0/0\"]"), "github.com"},
			{fixture.NetworkBlock("allow_out = [\"192.0.2.1\"]\ndeny_out = [\"192.0.2.0/24\", \"198.51.100.1\"]\nallow_unlisted = true"), "github.com api.github.com evil.com 192.0.2.1"},
			{"", "github.com api.github.com evil.com 192.0.2.1 198.51.100.1"},
		} {
			w.Config(fixture.Sandbox(step.block)).Apply().Does("update " + fixture.Box)
			fixture.CheckReaches(w, step.reachable)
		}
	})
}

func TestNetworkDriftIsMended(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.Sandbox(fixture.NetworkBlock(`allow_out = ["192.0.2.1"]`))).Apply()
	for _, drift := range []string{
		`{}`,
		`{"allowOut": ["192.0.2.1"]}`,
		`{"allowOut": ["192.0.2.1", "evil.com", "evil.com"], "denyOut": ["0.0.0.0/0"]}`,
		`{"allowOut": ["192.0.2.1"], "denyOut": ["0.0.0.0/0"], "allow_internet_access": false, "dnsServers": [],
		  "rules": {"a.com": [{"transform": {"headers": {"A": "b"}}}]}, "egressProxy": {"address": "203.0.113.7:1080"}}`,
	} {
		fixture.CallAsTeammate(w, "PUT", "/sandboxes/"+w.Attr(fixture.Box, "id")+"/network", drift)
		w.Apply().Does("update " + fixture.Box)
		tftest.Equal(t, "in force", fixture.TheSandbox(w).InForce, simulator.Egress{AllowOut: []string{"192.0.2.1"}, DenyOut: []string{"0.0.0.0/0"}})
	}

	w.Config(fixture.Sandbox("")).Apply()
	fixture.CallAsTeammate(w, "PUT", "/sandboxes/"+w.Attr(fixture.Box, "id")+"/network", `{"denyOut": ["0.0.0.0/0"]}`)
	w.Apply().Does("update " + fixture.Box)
}

func TestTheWholeNetworkSurvivesAChangeWhilePaused(t *testing.T) {
	w := fixture.OnCloud(t)
	config := func(host, password, version string) *tftest.Workspace {
		return w.Config(fixture.Sandbox(fixture.NetworkBlock(`
  allow_out            = ["` + host + `"]
  allow_public_traffic = false
  mask_request_host    = "localhost:$${PORT}"
  https_ports          = [8443, 443]
  dns_servers          = ["1.1.1.1"]
  request_headers      = { "GitHub.com" = { Authorization = "Bearer $${e2b.secrets.token}" } }
  egress_proxy {
    address             = "Proxy.Example.com:1080"
    username            = "me"
    password_wo         = "` + password + `"
    password_wo_version = ` + version + `
  }`)))
	}
	config("evil.com", "first", "1").Apply()
	tftest.Equal(t, "traffic token", w.Attr(fixture.Box, "traffic_access_token"), fixture.TheSandbox(w).TrafficAccessToken)
	w.Sim.Advance(6 * time.Minute)
	config("github.com", "first", "1").Apply().Does("update " + fixture.Box)

	got := fixture.TheSandbox(w)
	fixture.CheckReaches(w, "github.com")
	tftest.Equal(t, "state", got.State, simulator.Paused)
	tftest.Equal(t, "proxy password", got.InForce.Proxy.Password, "first")
	tftest.Equal(t, "headers", got.InForce.Headers("github.com"), map[string]string{"Authorization": "Bearer ${e2b.secrets.token}"})

	config("github.com", "second", "2").Apply()
	tftest.Equal(t, "rotated password", fixture.TheSandbox(w).InForce.Proxy.Password, "second")
}

func TestRulesThatAnOldServerDropsAreNeverRecorded(t *testing.T) {
	w := fixture.OnSelfHosted(t)
	w.Config(fixture.Sandbox(fixture.NetworkBlock("https_ports = [8443]"))).TryApply().Fails("at: https_ports", "not in force")
	tftest.Equal(t, "things left", len(w.Sim.Sandboxes())+len(w.Addresses()), 0)

	w.Config(fixture.Sandbox("")).Apply()
	w.Config(fixture.Sandbox(fixture.NetworkBlock("allow_out = [\"github.com\"]\ndns_servers = []"))).TryApply().Fails("at: dns_servers", "not in force")
	w.Plan().Does("update " + fixture.Box)
}

func TestRulesStoredButNotAppliedAreSentAgain(t *testing.T) {
	w := fixture.OnSelfHosted(t)
	w.Write("provider.tf", fixture.ProviderBlock("max_retries = 0"))
	w.Config(fixture.Sandbox("")).Apply()
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, NodeFails: true})
	w.Config(fixture.Sandbox(fixture.NetworkBlock(`allow_out = ["github.com"]`))).TryApply().Fails("500")
	w.Apply().Does("update " + fixture.Box)
	fixture.CheckReaches(w, "github.com")
}

func TestASandboxThatPausesDuringAnUpdate(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.Sandbox("")).Apply()
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, Before: func(simulator.Request) { w.Sim.Advance(6 * time.Minute) }})
	w.Config(fixture.Sandbox(fixture.NetworkBlock(`allow_out = ["github.com"]`))).Apply()
	fixture.CheckReaches(w, "github.com")
	tftest.Equal(t, "state", fixture.TheSandbox(w).State, simulator.Paused)
}

func TestRulesThatComeBackFromAnOldPauseAreDrift(t *testing.T) {
	w := fixture.OnSelfHosted(t)
	config := func(arguments string) *tftest.Workspace {
		return w.Config(fixture.Sandbox("on_timeout = \"kill\"\n" + arguments))
	}
	config(`desired_state = "paused"`).Apply()
	config("desired_state = \"running\"\n" + fixture.NetworkBlock(`allow_out = ["github.com"]`)).Apply()
	config(fixture.NetworkBlock(`allow_out = ["github.com"]`)).Apply()
	w.Sim.Advance(6 * time.Minute)
	w.Apply().Does("update " + fixture.Box)
	fixture.CheckReaches(w, "github.com")
}

func TestNetworkUnknownAtPlan(t *testing.T) {
	w := fixture.OnCloud(t)
	config := func(host string) *tftest.Workspace {
		return w.Config(fixture.UnknownUntilApply(`["`+host+`"]`) + fixture.Sandbox(fixture.NetworkBlock("allow_out = terraform_data.late.output")) + `
resource "e2b_sandbox" "dynamic" {
  template = "base"
  dynamic "network" {
    for_each = terraform_data.late.output
    content { allow_out = [network.value] }
  }
}`)
	}
	config("evil.com").Apply()
	config("github.com").Apply().Does("update terraform_data.late", "update "+fixture.Box, "update e2b_sandbox.dynamic")
	for _, got := range w.Sim.Sandboxes() {
		tftest.Equal(t, "allowlist", got.Network.AllowOut, []string{"github.com"})
	}
}

func TestEntriesWithoutEffectAreWarnedOf(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.Sandbox(fixture.NetworkBlock("allow_out = [\"10.1.0.0/16\", \"192.0.2.0/24\"]\ndeny_out = [\"192.0.2.7\"]"))).Plan().
		Says("Private ranges cannot be allowed", "10.1.0.0/16", "deny_out has no effect")
	w.Config(fixture.Sandbox(fixture.NetworkBlock("allow_out = [\"192.0.2.7\"]\nallow_unlisted = true"))).Plan().Says("restricts nothing")
	w.Config(fixture.Sandbox(fixture.NetworkBlock("allow_out = [\"*.a.com\"]\nrequest_headers = { \"API.a.com\" = {}, \"a.com\" = {} }"))).Plan().Says("allow_out denies: a.com.")
}

func TestBadNetworks(t *testing.T) {
	with := func(arguments string) string { return fixture.Sandbox(fixture.NetworkBlock(arguments)) }
	fixture.CheckRefusals(t, map[string]fixture.BadInput{
		"URL":                 fixture.Bad(with(`allow_out = ["https://github.com/e2b"]`), "a URL never matches", `Write "github.com"`),
		"null entry":          fixture.Bad(with(`allow_out = [null]`), "null"),
		"domain in deny_out":  fixture.Bad(with(`deny_out = ["evil.com"]`), "never a domain"),
		"domain as exception": fixture.Bad(with("allow_out = [\"a.com\"]\nallow_unlisted = true"), "closed allowlist"),
		"misspelt argument":   fixture.Bad(with(`allow_outs = ["a.com"]`), "allow_outs"),
		"DNS by name":         fixture.Bad(with(`dns_servers = ["dns.google"]`), "IPv4"),
		"headers by URL":      fixture.Bad(with(`request_headers = { "https://a.com" = { A = "b" } }`), `Write "a.com"`),
		"empty proxy":         fixture.Bad(with(`egress_proxy {}`), "needs an address"),
		"proxy with a scheme": fixture.Bad(with(`egress_proxy { address = "socks5://me:pass@p.com:1080" }`), "without a scheme"),
	})
}

func TestRulesAreUnconfirmedWhateverTheLastTrySaid(t *testing.T) {
	w := fixture.OnSelfHosted(t)
	w.Write("provider.tf", fixture.ProviderBlock("max_retries = 1"))
	w.Config(fixture.Sandbox("")).Apply()
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, NodeFails: true})
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, Reply: simulator.ErrorReply(429, "Rate limit exceeded")})
	w.Config(fixture.Sandbox(fixture.NetworkBlock(`allow_out = ["github.com"]`))).TryApply().Fails("429")
	w.Apply().Does("update " + fixture.Box)
	fixture.CheckReaches(w, "github.com")
}

func TestExceptionsToNoInternetDrawNoWarning(t *testing.T) {
	w := fixture.OnCloud(t).Config(fixture.Sandbox(fixture.NetworkBlock("allow_internet_access = false\nallow_unlisted = true\n" + `allow_out = ["192.0.2.1"]`)))
	tftest.Equal(t, "warnings", w.Apply().Warnings, nil)
	fixture.CheckReaches(w, "192.0.2.1")
}

func TestAPlanSaysWhenItSendsAnUnchangedNetworkAgain(t *testing.T) {
	w := fixture.OnSelfHosted(t)
	original := fixture.ProviderBlock("max_retries = 0") + fixture.Sandbox("")
	w.Config(original).Apply()
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, NodeFails: true})
	w.Config(fixture.ProviderBlock("max_retries = 0") + fixture.Sandbox(fixture.NetworkBlock("allow_out = []"))).TryApply().Fails()
	w.Config(original).Apply().Says("sends the network again")
}
