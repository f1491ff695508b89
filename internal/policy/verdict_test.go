package policy_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/e2b-tf/terraform-provider-e2b/internal/policy"
)

var noon = time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC)

func at(now time.Time) policy.Clock { return policy.Clock{Earliest: now, Latest: now} }

func running(e policy.Egress) policy.Sandbox {
	e.BlockMayBeLifted = e.NoInternet && !slices.Contains(e.Deny, denyAll)
	return policy.Sandbox{ID: "box", Running: true, EndAt: noon.Add(time.Hour), CPUCount: 4, MemoryMB: 2048, Egress: e, PublicTraffic: true}
}

func TestEachRuleSaysWhatIsWrong(t *testing.T) {
	p := policy.Policy{
		Name: "p", Enforcement: policy.Repair, Ceiling: only("a.com"), NoPublicTraffic: true,
		MaxTimeoutSeconds: 60, RequiredMetadata: []string{"owner", "job", "env"}, MaxCPUCount: 2, MaxMemoryMB: 1024,
	}
	s := running(only("a.com", "b.org", "192.0.2.7"))
	s.Metadata = map[string]string{"env": "prod", "job": ""}
	violation := func(rule policy.Rule, detail string, remedy policy.Remedy) policy.Violation {
		return policy.Violation{SandboxID: "box", Policy: "p", Rule: rule, Detail: detail, Remedy: remedy}
	}
	want := policy.Verdict{Egress: new(only("a.com")), TimeoutSeconds: 60, Violations: []policy.Violation{
		violation("allow_public_traffic", "serves its ports without a token", policy.LeftFixed),
		violation("max_cpu_count", "has 4 vCPUs, above 2", policy.LeftFixed),
		violation("max_memory_mb", "has 2048 MiB of memory, above 1024", policy.LeftFixed),
		violation("max_timeout_seconds", "has more than 60 seconds left", policy.WillRepair),
		violation("network", "can reach b.org, 192.0.2.7", policy.WillRepair),
		violation("required_metadata", "lacks the metadata job, owner", policy.LeftFixed),
	}}
	for _, now := range []time.Time{noon, noon.Add(time.Minute)} {
		if diff := cmp.Diff(want, policy.Judge([]policy.Policy{p}, s, at(now))); diff != "" {
			t.Errorf("at %v (-want +got):\n%s", now, diff)
		}
	}

	atTheMaxima := policy.Policy{MaxTimeoutSeconds: 3600, MaxCPUCount: 4, MaxMemoryMB: 2048}
	if got := policy.Judge([]policy.Policy{atTheMaxima}, s, at(noon.Add(-time.Second))).Violations; len(got) > 0 {
		t.Errorf("a sandbox at each maximum breaks %v", got)
	}
}

func TestWhatEachEnforcementDoes(t *testing.T) {
	for name, c := range map[string]struct {
		change        func(*policy.Sandbox)
		repair, pause policy.Remedy
	}{
		"stray":         {func(*policy.Sandbox) {}, policy.WillRepair, policy.WillRepair},
		"paused":        {func(s *policy.Sandbox) { s.Running = false }, policy.LeftPaused, policy.LeftPaused},
		"unreadable":    {func(s *policy.Sandbox) { s.Unreadable = true }, policy.LeftUnread, policy.LeftUnread},
		"ours":          {func(s *policy.Sandbox) { s.Managed = true }, policy.LeftToTerraform, policy.LeftToTerraform},
		"refused":       {func(s *policy.Sandbox) { s.Refusal = "no" }, policy.LeftRefused, policy.WillPause},
		"failed":        {func(s *policy.Sandbox) { s.FailedRepairs = []policy.Rule{policy.RuleNetwork} }, policy.WillRepair, policy.WillPause},
		"open proxy":    {func(s *policy.Sandbox) { s.Egress.Proxied = true }, policy.WillRepair, policy.WillRepair},
		"proxy secrets": {func(s *policy.Sandbox) { s.ProxyHasSecrets = true }, policy.LeftBehindProxy, policy.WillPause},
	} {
		s := running(policy.Egress{})
		c.change(&s)
		for enforcement, want := range map[policy.Enforcement]policy.Remedy{policy.Repair: c.repair, policy.Pause: c.pause} {
			got := policy.Judge([]policy.Policy{{Enforcement: enforcement, Ceiling: only()}}, s, at(noon))
			if got.Violations[0].Remedy != want || (got.Egress != nil) != (want == policy.WillRepair) || got.Pause != (want == policy.WillPause) {
				t.Errorf("%s under %s: got %+v, want remedy %d", name, enforcement, got, want)
			}
		}
		if got := policy.Judge([]policy.Policy{{Enforcement: policy.Audit, Ceiling: only()}}, s, at(noon)); got.Acts() || len(got.Violations) != 1 {
			t.Errorf("%s under audit: got %+v", name, got)
		}
	}
}

func TestOneRepairSatisfiesEveryEnforcedPolicy(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range trials() {
		before := anyEgress(r)
		policies := make([]policy.Policy, 3)
		for i := range policies {
			enforcement := []policy.Enforcement{policy.Audit, policy.Repair, policy.Pause}[r.IntN(3)]
			policies[i] = policy.Policy{Enforcement: enforcement, Ceiling: anyCeiling(r), MaxTimeoutSeconds: r.Int64N(4) * 1500}
		}
		verdict := policy.Judge(policies, running(before), at(noon))
		after := before
		if verdict.Egress != nil {
			after = *verdict.Egress
		}
		repaired := running(after)
		if verdict.TimeoutSeconds > 0 {
			repaired.EndAt = noon.Add(time.Duration(verdict.TimeoutSeconds) * time.Second)
		}

		stillBroken := slices.ContainsFunc(policies, func(p policy.Policy) bool { return p.Enforcement != policy.Audit && escapes(after, p.Ceiling) })
		if stillBroken || widens(after, before) || verdict.TimeoutSeconds >= 3600 || policy.Judge(policies, repaired, at(noon)).Acts() {
			t.Fatalf("%+v under %+v became %+v, with a timeout of %d", before, policies, after, verdict.TimeoutSeconds)
		}
	}
}

func TestSDKOptions(t *testing.T) {
	prod := map[string]string{"env": "prod"}
	team := []policy.Policy{
		{Ceiling: only("*.a.com", "192.0.2.0/24"), MaxTimeoutSeconds: 7200},
		{Match: policy.Match{Metadata: prod}, Ceiling: only("x.a.com", "b.org"), NoPublicTraffic: true, MaxTimeoutSeconds: 60},
		{Match: policy.Match{Templates: []string{"offline"}}, Ceiling: policy.Egress{NoInternet: true}},
	}
	for _, c := range []struct{ got, want string }{
		{policy.Policy{}.Options(nil).JavaScript(), `{}`},
		{policy.Policy{Ceiling: allBut("192.0.2.7")}.Options(nil).JavaScript(), `{"network":{"denyOut":["192.0.2.7"]}}`},
		{team[0].Options(team).JavaScript(), `{"timeoutMs":3600000,"network":{"allowOut":["*.a.com","192.0.2.0/24"],"denyOut":["0.0.0.0/0"]}}`},
		{team[1].Options(team).JavaScript(), `{"timeoutMs":60000,"metadata":{"env":"prod"},"network":{"allowOut":["x.a.com"],"denyOut":["0.0.0.0/0"],"allowPublicTraffic":false}}`},
		{team[1].Options(team).Python(), `{"timeout":60,"metadata":{"env":"prod"},"network":{"allow_out":["x.a.com"],"deny_out":["0.0.0.0/0"],"allow_public_traffic":false}}`},
		{team[2].Options(team).JavaScript(), `{"timeoutMs":3600000,"allowInternetAccess":false,"network":{"denyOut":["0.0.0.0/0"]}}`},
		{team[2].Options(team).Python(), `{"timeout":3600,"allow_internet_access":false,"network":{"deny_out":["0.0.0.0/0"]}}`},
	} {
		if c.got != c.want {
			t.Errorf("got  %s\nwant %s", c.got, c.want)
		}
	}
}

func TestOptionsThatBlockTheInternetHaveTheDenyAll(t *testing.T) {
	r, blocking := rand.New(rand.NewPCG(4, 4)), 0
	for range trials() {
		team := []policy.Policy{{Ceiling: anyCeiling(r)}, {Ceiling: anyCeiling(r)}}
		var options struct {
			AllowInternetAccess *bool
			Network             struct{ DenyOut []string }
		}
		text := team[0].Options(team).JavaScript()
		if err := json.Unmarshal([]byte(text), &options); err != nil {
			t.Fatal(err)
		}
		if options.AllowInternetAccess == nil {
			continue
		}
		if blocking++; !slices.Contains(options.Network.DenyOut, denyAll) {
			t.Fatalf("%+v gives %s", team, text)
		}
	}
	if blocking == 0 {
		t.Error("no options block the internet")
	}
}
