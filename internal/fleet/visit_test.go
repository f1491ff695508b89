package fleet_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/e2b-tf/terraform-provider-e2b/internal/policy"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

var headerRules = map[string][]simulator.Rule{"api.usgs.gov": {{Transform: &simulator.Transform{Headers: map[string]string{"Authorization": "Bearer x"}}}}}

func withEgress(egress simulator.Egress) simulator.SandboxSeed {
	return simulator.SandboxSeed{Network: &simulator.Network{Egress: egress}}
}

func TestARepairKeepsAllElse(t *testing.T) {
	tm := newTeam(t, simulator.Config{}, 0)
	proxy := &simulator.Proxy{Address: "proxy.example.com:1080"}
	seed := withEgress(simulator.Egress{
		AllowOut: []string{"api.usgs.gov", "example.com", "https://junk/", ""}, DenyOut: denyAll, DNSServers: []string{}, Rules: headerRules, Proxy: proxy,
	})
	seed.AllowInternetAccess = new(false)
	id := tm.start(seed)
	end := tm.sandbox(id).EndAt

	tm.finds(tm.enforce(usgsOnly), 0, 0)
	repaired := tm.sandbox(id)
	tftest.Equal(t, "in force", repaired.InForce, simulator.Egress{AllowOut: []string{"api.usgs.gov"}, DenyOut: denyAll, Rules: headerRules, Proxy: proxy})
	tftest.Equal(t, "end", repaired.EndAt, end)
	tftest.Equal(t, "stored deny list", repaired.Network.DenyOut, denyAll)
	for _, put := range tm.Requests(simulator.RouteUpdateNetwork) {
		tftest.Equal(t, "sends allow_internet_access", strings.Contains(string(put.Body), `"allow_internet_access":false`), true)
	}
}

func TestPauseRepairsFirstAndLeavesOthersAlone(t *testing.T) {
	tm := newTeam(t, simulator.Config{}, 0)
	strict := usgsOnly
	strict.Enforcement, strict.RequiredMetadata = policy.Pause, []string{"owner"}
	owned := map[string]string{"owner": "ops"}
	behindProxy := withEgress(simulator.Egress{Proxy: &simulator.Proxy{Address: "proxy.example.com:1080", Username: "u", Password: "p"}})
	behindProxy.Metadata = owned
	proxied, nameless, repairable := tm.start(behindProxy), tm.start(simulator.SandboxSeed{}), tm.start(simulator.SandboxSeed{Metadata: owned})
	paused := tm.start(simulator.SandboxSeed{Metadata: owned, Paused: true})
	ours := tm.start(simulator.SandboxSeed{Metadata: map[string]string{"owner": "ops", "terraform_create_id": uuid.NewString()}})

	report := tm.enforce(strict)
	tm.finds(report, 0, 0, proxied+" network", nameless+" required_metadata", paused+" network", ours+" network")
	tftest.Equal(t, "running", report.Running, 2)
	tftest.Equal(t, "proxy password", tm.sandbox(proxied).Network.Proxy.Password, "p")
	for id, want := range map[string]simulator.SandboxState{
		proxied: simulator.Paused, nameless: simulator.Paused, paused: simulator.Paused, repairable: simulator.Running, ours: simulator.Running,
	} {
		tftest.Equal(t, "state", tm.sandbox(id).State, want)
	}
}

func TestAFailedRepairDoesNotPutOffAPause(t *testing.T) {
	tm := newTeam(t, simulator.Config{}, 0)
	strict := usgsOnly
	strict.Enforcement, strict.MaxCPUCount = policy.Pause, 1
	id := tm.start(simulator.SandboxSeed{})
	tm.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, Reply: outage})

	tm.finds(tm.enforce(strict), 0, 1, id+" max_cpu_count", id+" network")
	tftest.Equal(t, "state", tm.sandbox(id).State, simulator.Paused)
}

func TestSandboxesMayEndOrPauseAtAnyRequest(t *testing.T) {
	for _, route := range []simulator.Route{simulator.RouteGetSandbox, simulator.RouteUpdateNetwork, simulator.RouteSetTimeout} {
		t.Run(string(route), func(t *testing.T) {
			tm := newTeam(t, simulator.Config{}, 0)
			ending, pausing := tm.start(simulator.SandboxSeed{}), tm.start(simulator.SandboxSeed{})
			tm.Inject(simulator.Fault{Route: route, Match: about(ending), Before: func(simulator.Request) { tm.Call(http.MethodDelete, "/sandboxes/"+ending, "") }})
			tm.Inject(simulator.Fault{Route: route, Match: about(pausing), Before: func(simulator.Request) { tm.Call(http.MethodPost, "/sandboxes/"+pausing+"/pause", "") }})

			report := tm.enforce(usgsOnly, short)
			if route == simulator.RouteSetTimeout {
				tm.finds(report, 0, 0)
			} else {
				tm.finds(report, 0, 0, pausing+" network")
			}
			tftest.Equal(t, "running", report.Running, 0)
			tftest.Equal(t, "remembered", len(report.Memory), 0)
		})
	}
}

func TestStoredRulesThatFailedNeverReadAsCompliant(t *testing.T) {
	tm := newTeam(t, simulator.Config{Generation: simulator.SelfHosted}, 0)
	stuck, other := tm.start(simulator.SandboxSeed{}), tm.start(simulator.SandboxSeed{})
	tm.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, Match: about(stuck), NodeFails: true})

	tm.finds(tm.enforce(usgsOnly), 1, 1, stuck+" network")
	tftest.Equal(t, "open", []bool{tm.isOpen(stuck), tm.isOpen(other)}, []bool{true, false})
	tm.Inject(simulator.Fault{Route: simulator.RouteListSandboxes, Reply: &simulator.Reply{Status: http.StatusOK, Body: "[]"}})
	tm.finds(tm.audit(usgsOnly), 1, 0, stuck+" network")

	tm.finds(tm.enforce(usgsOnly), 0, 0)
	tftest.Equal(t, "open", tm.isOpen(stuck), false)
	tftest.Equal(t, "remembered", len(tm.memory), 0)
}

func TestAChangeThatIsSilentlyDroppedIsAFailure(t *testing.T) {
	tm := newTeam(t, simulator.Config{}, 0)
	id := tm.start(simulator.SandboxSeed{})
	tm.Inject(simulator.Fault{Route: simulator.RouteUpdateNetwork, Reply: &simulator.Reply{Status: http.StatusNoContent}})
	tm.finds(tm.enforce(usgsOnly), 1, 1, id+" network")
}

func TestARefusedRepairIsNotPlannedAgain(t *testing.T) {
	tm := newTeam(t, simulator.Config{}, 0)
	id := tm.start(withEgress(simulator.Egress{Rules: headerRules}))
	tm.SetFeatures(simulator.Features{NoNetworkRules: true})

	tm.finds(tm.enforce(usgsOnly), 0, 0, id+" network")
	report := tm.audit(usgsOnly)
	tm.finds(report, 0, 0, id+" network")
	tftest.Equal(t, "detail", report.Violations[0].Detail,
		"can reach the whole internet; E2B refused the repair: Network transform rules are not available for your team.")

	tm.SetFeatures(simulator.Features{})
	tm.finds(tm.enforce(usgsOnly), 0, 0)
}

func TestALateRetryDoesNotLengthenATimeout(t *testing.T) {
	tm := newTeam(t, simulator.Config{}, 3)
	id := tm.start(simulator.SandboxSeed{Timeout: 11 * time.Minute})
	end := tm.sandbox(id).EndAt
	tm.Inject(simulator.Fault{
		Route: simulator.RouteSetTimeout, Reply: simulator.ErrorReply(http.StatusTooManyRequests, "Rate limit exceeded"),
		Before: func(simulator.Request) { tm.Advance(90 * time.Second) },
	})

	tm.finds(tm.enforce(short), 0, 0)
	tftest.Equal(t, "end", tm.sandbox(id).EndAt, end)
}
