package provider_test

import (
	"strings"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

// reaches checks which of a fixed set of hosts the rules in force let through.
func reaches(w *tftest.Workspace, want string) {
	w.T.Helper()
	var open []string
	for _, host := range []string{"github.com", "api.github.com", "evil.com", "192.0.2.1", "198.51.100.1"} {
		if theSandbox(w).CanReach(host, 443) {
			open = append(open, host)
		}
	}
	tftest.Equal(w.T, "reachable", strings.Join(open, " "), want)
}

func TestAllowlistsFailClosedAndChangeInPlace(t *testing.T) {
	tftest.OnBoth(t, func(_ *testing.T, w *tftest.Workspace) {
		w.Config(sandbox(network("allow_internet_access = false"))).Apply()
		reaches(w, "")
		for _, step := range []struct{ block, reachable string }{
			{network("allow_internet_access = false\nallow_out = [\"GitHub.com\"]"), "github.com"},
			{network(`allow_out = ["*.github.com", "192.0.2.0/24"]`), "api.github.com 192.0.2.1"},
			{network("allow_out = []"), ""},
			{network("allow_out = [\"192.0.2.1\"]\ndeny_out = [\"198.51.100.0/24\"]"), "192.0.2.1"},
			{network("allow_out = [\"github.com\"]\ndeny_out = [\"0.0.0.0/0\"]"), "github.com"},
			{network("allow_out = [\"192.0.2.1\"]\ndeny_out = [\"192.0.2.0/24\", \"198.51.100.1\"]\nallow_unlisted = true"), "github.com api.github.com evil.com 192.0.2.1"},
			{"", "github.com api.github.com evil.com 192.0.2.1 198.51.100.1"},
		} {
			w.Config(sandbox(step.block)).Apply().Does("update " + box)
			reaches(w, step.reachable)
		}
	})
}

func TestNetworkDriftIsMended(t *testing.T) {
	w := onCloud(t)
	w.Config(sandbox(network(`allow_out = ["192.0.2.1"]`))).Apply()
	for _, drift := range []string{
		`{}`,
		`{"allowOut": ["192.0.2.1"]}`,
		`{"allowOut": ["192.0.2.1", "evil.com", "evil.com"], "denyOut": ["0.0.0.0/0"]}`,
		`{"allowOut": ["192.0.2.1"], "denyOut": ["0.0.0.0/0"], "allow_internet_access": false, "dnsServers": [],
		  "rules": {"a.com": [{"transform": {"headers": {"A": "b"}}}]}, "egressProxy": {"address": "203.0.113.7:1080"}}`,
	} {
		meddle(w, "PUT", "/sandboxes/"+w.Attr(box, "id")+"/network", drift)
		w.Apply().Does("update " + box)
		tftest.Equal(t, "in force", theSandbox(w).InForce, simulator.Egress{AllowOut: []string{"192.0.2.1"}, DenyOut: []string{"0.0.0.0/0"}})
	}

	w.Config(sandbox("")).Apply()
	meddle(w, "PUT", "/sandboxes/"+w.Attr(box, "id")+"/network", `{"denyOut": ["0.0.0.0/0"]}`)
	w.Apply().Does("update " + box)
}

func TestTheWholeNetworkSurvivesAChangeWhilePaused(t *testing.T) {
	w := onCloud(t)
	config := func(host, password, version string) *tftest.Workspace {
		return w.Config(sandbox(network(`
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
	tftest.Equal(t, "traffic token", w.Attr(box, "traffic_access_token"), theSandbox(w).TrafficAccessToken)
	w.Sim.Advance(6 * time.Minute)
	config("github.com", "first", "1").Apply().Does("update " + box)

	got := theSandbox(w)
	reaches(w, "github.com")
	tftest.Equal(t, "state", got.State, simulator.Paused)
	tftest.Equal(t, "proxy password", got.InForce.Proxy.Password, "first")
	tftest.Equal(t, "headers", got.InForce.Headers("github.com"), map[string]string{"Authorization": "Bearer ${e2b.secrets.token}"})

	config("github.com", "second", "2").Apply()
	tftest.Equal(t, "rotated password", theSandbox(w).InForce.Proxy.Password, "second")
}

func TestRulesThatAnOldServerDropsAreNeverRecorded(t *testing.T) {
	w := onSelfHosted(t)
	w.Config(sandbox(network("https_ports = [8443]"))).TryApply().Fails("at: https_ports", "not in force")
	tftest.Equal(t, "things left", len(w.Sim.Sandboxes())+len(w.Addresses()), 0)

	w.Config(sandbox("")).Apply()
	w.Config(sandbox(network("allow_out = [\"github.com\"]\ndns_servers = []"))).TryApply().Fails("at: dns_servers", "not in force")
	w.Plan().Does("update " + box)
}

func TestRulesStoredButNotAppliedAreSentAgain(t *testing.T) {
	w := onSelfHosted(t)
	w.Write("provider.tf", providerBlock("max_retries = 0"))
	w.Config(sandbox("")).Apply()
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, NodeFails: true})
	w.Config(sandbox(network(`allow_out = ["github.com"]`))).TryApply().Fails("500")
	w.Apply().Does("update " + box)
	reaches(w, "github.com")
}

func TestASandboxThatPausesDuringAnUpdate(t *testing.T) {
	w := onCloud(t)
	w.Config(sandbox("")).Apply()
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, Before: func(simulator.Request) { w.Sim.Advance(6 * time.Minute) }})
	w.Config(sandbox(network(`allow_out = ["github.com"]`))).Apply()
	reaches(w, "github.com")
	tftest.Equal(t, "state", theSandbox(w).State, simulator.Paused)
}

func TestRulesThatComeBackFromAnOldPauseAreDrift(t *testing.T) {
	w := onSelfHosted(t)
	config := func(arguments string) *tftest.Workspace {
		return w.Config(sandbox("on_timeout = \"kill\"\n" + arguments))
	}
	config(`desired_state = "paused"`).Apply()
	config("desired_state = \"running\"\n" + network(`allow_out = ["github.com"]`)).Apply()
	config(network(`allow_out = ["github.com"]`)).Apply()
	w.Sim.Advance(6 * time.Minute)
	w.Apply().Does("update " + box)
	reaches(w, "github.com")
}

func TestNetworkUnknownAtPlan(t *testing.T) {
	w := onCloud(t)
	config := func(host string) *tftest.Workspace {
		return w.Config(afterApply(`["`+host+`"]`) + sandbox(network("allow_out = terraform_data.late.output")) + `
resource "e2b_sandbox" "dynamic" {
  template = "base"
  dynamic "network" {
    for_each = terraform_data.late.output
    content { allow_out = [network.value] }
  }
}`)
	}
	config("evil.com").Apply()
	config("github.com").Apply().Does("update terraform_data.late", "update "+box, "update e2b_sandbox.dynamic")
	for _, got := range w.Sim.Sandboxes() {
		tftest.Equal(t, "allowlist", got.Network.AllowOut, []string{"github.com"})
	}
}

func TestEntriesWithoutEffectAreWarnedOf(t *testing.T) {
	w := onCloud(t)
	w.Config(sandbox(network("allow_out = [\"10.1.0.0/16\", \"192.0.2.0/24\"]\ndeny_out = [\"192.0.2.7\"]"))).Plan().
		Says("Private ranges cannot be allowed", "10.1.0.0/16", "deny_out has no effect")
	w.Config(sandbox(network("allow_out = [\"192.0.2.7\"]\nallow_unlisted = true"))).Plan().Says("restricts nothing")
	w.Config(sandbox(network("allow_out = [\"*.a.com\"]\nrequest_headers = { \"API.a.com\" = {}, \"a.com\" = {} }"))).Plan().Says("allow_out denies: a.com.")
}

func TestBadNetworks(t *testing.T) {
	with := func(arguments string) string { return sandbox(network(arguments)) }
	refuses(t, map[string]badInput{
		"URL":                 bad(with(`allow_out = ["https://github.com/e2b"]`), "a URL never matches", `Write "github.com"`),
		"null entry":          bad(with(`allow_out = [null]`), "null"),
		"domain in deny_out":  bad(with(`deny_out = ["evil.com"]`), "never a domain"),
		"domain as exception": bad(with("allow_out = [\"a.com\"]\nallow_unlisted = true"), "closed allowlist"),
		"misspelt argument":   bad(with(`allow_outs = ["a.com"]`), "allow_outs"),
		"DNS by name":         bad(with(`dns_servers = ["dns.google"]`), "IPv4"),
		"headers by URL":      bad(with(`request_headers = { "https://a.com" = { A = "b" } }`), `Write "a.com"`),
		"empty proxy":         bad(with(`egress_proxy {}`), "needs an address"),
		"proxy with a scheme": bad(with(`egress_proxy { address = "socks5://me:pass@p.com:1080" }`), "without a scheme"),
	})
}

func TestRulesAreUnconfirmedWhateverTheLastTrySaid(t *testing.T) {
	w := onSelfHosted(t)
	w.Write("provider.tf", providerBlock("max_retries = 1"))
	w.Config(sandbox("")).Apply()
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, NodeFails: true})
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, Reply: simulator.ErrorReply(429, "Rate limit exceeded")})
	w.Config(sandbox(network(`allow_out = ["github.com"]`))).TryApply().Fails("429")
	w.Apply().Does("update " + box)
	reaches(w, "github.com")
}

func TestExceptionsToNoInternetDrawNoWarning(t *testing.T) {
	w := onCloud(t).Config(sandbox(network("allow_internet_access = false\nallow_unlisted = true\n" + `allow_out = ["192.0.2.1"]`)))
	tftest.Equal(t, "warnings", w.Apply().Warnings, nil)
	reaches(w, "192.0.2.1")
}

func TestAPlanSaysWhenItSendsAnUnchangedNetworkAgain(t *testing.T) {
	w := onSelfHosted(t)
	original := providerBlock("max_retries = 0") + sandbox("")
	w.Config(original).Apply()
	w.Sim.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, NodeFails: true})
	w.Config(providerBlock("max_retries = 0") + sandbox(network("allow_out = []"))).TryApply().Fails()
	w.Config(original).Apply().Says("sends the network again")
}
