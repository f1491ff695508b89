package network_test

import (
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

// These sandboxes have a network that other code sets too.

func TestAnIgnoredNetworkIsLeftAsItIs(t *testing.T) {
	w := fixture.OnCloud(t)
	config := func(timeout string) string {
		return fixture.Sandbox("timeout_seconds = " + timeout + "\nlifecycle { ignore_changes = [network.allow_out] }\n" + fixture.NetworkBlock(`allow_out = ["*"]`))
	}
	w.Config(config("300")).Apply()
	fixture.CallAsTeammate(w, "PUT", "/sandboxes/"+w.Attr(fixture.Box, "id")+"/network", `{"allowOut": ["github.com"], "denyOut": ["0.0.0.0/0"]}`)
	w.Config(config("400")).Apply().Does("update " + fixture.Box)
	fixture.CheckReaches(w, "github.com")

	w.Config(strings.Replace(config("400"), "allow_out = ", "dns_servers = []\nallow_out = ", 1)).Apply().Does("update " + fixture.Box)
	fixture.CheckReaches(w, "github.com")
}

func TestAnIgnoredDenyListKeepsAnOutsideLockdown(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.Sandbox("lifecycle { ignore_changes = [network.deny_out] }\n" + fixture.NetworkBlock(`deny_out = ["192.0.2.1"]`))).Apply()
	fixture.CallAsTeammate(w, "PUT", "/sandboxes/"+w.Attr(fixture.Box, "id")+"/network", `{"denyOut": ["0.0.0.0/0"]}`)
	w.Apply().Does()
	fixture.CheckReaches(w, "")
}

func TestAnIgnoredProxyKeepsItsPassword(t *testing.T) {
	w := fixture.OnCloud(t)
	config := func(allowed string) string {
		return fixture.Sandbox("lifecycle { ignore_changes = [network.egress_proxy] }\n" + fixture.NetworkBlock("allow_out = "+allowed))
	}
	w.Config(config("[]")).Apply()
	fixture.CallAsTeammate(w, "PUT", "/sandboxes/"+w.Attr(fixture.Box, "id")+"/network",
		`{"denyOut": ["0.0.0.0/0"], "egressProxy": {"address": "203.0.113.7:1080", "username": "u", "password": "theirs"}}`)
	w.Config(config(`["github.com"]`)).TryApply().Fails("would clear its password")
	tftest.Equal(t, "password", fixture.TheSandbox(w).InForce.Proxy.Password, "theirs")
}

func TestAnUpdateNeverTakesTLSFromAProxy(t *testing.T) {
	w := fixture.OnCloud(t)
	proxy := &simulator.Proxy{Address: "proxy.example.com:1080", TLS: &simulator.ProxyTLS{Enabled: true}}
	id := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{AutoPause: true, Network: &simulator.Network{Egress: simulator.Egress{Proxy: proxy}}})[0]
	w.Config(fixture.ImportBlock(fixture.Box, id) + fixture.Sandbox(fixture.NetworkBlock("allow_out = []\n"+`egress_proxy { address = "proxy.example.com:1080" }`)))
	w.TryApply().Fails("over TLS", "Nothing was changed")
	fixture.CheckNoWrites(w)
}
