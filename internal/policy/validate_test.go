package policy_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/policy"
)

func allowing(entries ...string) *policy.NetworkSpec {
	return &policy.NetworkSpec{Intent: policy.Intent{Allow: entries}}
}

func denying(entries ...string) *policy.NetworkSpec {
	return &policy.NetworkSpec{Intent: policy.Intent{Deny: entries}}
}

// checkProblems wants one problem, whose text starts with want, or none if want is empty.
func checkProblems(t *testing.T, problems []policy.Problem, want string) {
	t.Helper()
	var got []string
	for _, p := range problems {
		severity := "error"
		if p.Warning {
			severity = "warning"
		}
		got = append(got, severity+" "+p.Argument+": "+p.Summary+". "+p.Detail)
	}
	if len(got) != min(len(want), 1) || len(got) == 1 && !strings.HasPrefix(got[0], want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCheckOfNetworkLists(t *testing.T) {
	public, private := []string{"192.0.2.0/24"}, []string{"10.1.0.0/16"}
	for name, c := range map[string]struct {
		intent  policy.Intent
		network policy.CheckContext
		want    string
	}{
		"an allowlist":              {intent: policy.Intent{Allow: []string{"a.com"}}},
		"exceptions to a deny list": {intent: policy.Intent{Allow: []string{"192.0.2.1"}, Deny: public, AllowUnlisted: true}},
		"a spelt-out deny-all":      {intent: policy.Intent{Allow: []string{"a.com"}, Deny: []string{denyAll}}},
		"a domain as an exception":  {intent: policy.Intent{Allow: []string{"a.com"}, Deny: public, AllowUnlisted: true}, want: "error allow_unlisted: Domains need"},
		"a private range":           {intent: policy.Intent{Allow: private}, want: "warning allow_out: Private ranges"},
		"the same behind a proxy":   {intent: policy.Intent{Allow: private}, network: policy.CheckContext{Proxied: true}},
		"a deny beside an allow":    {intent: policy.Intent{Allow: public, Deny: []string{"192.0.2.1"}}, want: "warning deny_out: deny_out has no effect"},
		"exceptions to nothing":     {intent: policy.Intent{Allow: public, AllowUnlisted: true}, want: "warning allow_out: allow_out restricts nothing"},
		"exceptions to no internet": {intent: policy.Intent{Allow: public, AllowUnlisted: true}, network: policy.CheckContext{NoInternet: true}},
	} {
		t.Run(name, func(t *testing.T) { checkProblems(t, c.intent.Check(c.network), c.want) })
	}
}

func TestValidate(t *testing.T) {
	base := &policy.Match{Templates: []string{"base"}}
	prodOnBase := &policy.Match{Templates: base.Templates, Metadata: map[string]string{"env": "prod"}}
	openDomain := &policy.NetworkSpec{Intent: policy.Intent{Allow: []string{"a.com"}, Deny: []string{"192.0.2.7"}, AllowUnlisted: true}}
	for name, c := range map[string]struct {
		earlier, spec policy.Spec
		want          string
	}{
		"a repeated name":     {policy.Spec{Name: "a"}, policy.Spec{Name: "a"}, "error name: Repeated policy name"},
		"two unknown names":   {policy.Spec{Unknown: policy.Unknown{Name: true}}, policy.Spec{Unknown: policy.Unknown{Name: true}}, ""},
		"an empty match":      {spec: policy.Spec{Name: "a", Match: &policy.Match{}}, want: "error match: Empty match block"},
		"unknown templates":   {spec: policy.Spec{Name: "a", Match: &policy.Match{}, Unknown: policy.Unknown{Templates: true}}},
		"unknown metadata":    {spec: policy.Spec{Name: "a", Match: &policy.Match{}, Unknown: policy.Unknown{Metadata: true}}},
		"bad lists":           {spec: policy.Spec{Name: "a", Network: openDomain}, want: "error network.allow_unlisted: Domains need"},
		"partly known lists":  {spec: policy.Spec{Name: "a", Network: openDomain, Unknown: policy.Unknown{Network: true, Intent: true}}},
		"only private denied": {spec: policy.Spec{Name: "a", Network: denying("10.0.0.0/8")}, want: "warning network: A policy's network restricts nothing"},
		"only a token":        {spec: policy.Spec{Name: "a", Network: &policy.NetworkSpec{NoPublicTraffic: true}}},
		"a domain under a public deny": {
			policy.Spec{Network: denying("198.51.100.7")}, policy.Spec{Name: "a", Network: allowing("a.com", "192.0.2.0/24")},
			"warning network: Another policy narrows this one's sdk_options. A policy that also matches these sandboxes does not allow all of: a.com.",
		},
		"a domain under a private deny": {policy.Spec{Network: denying("10.0.0.0/8")}, policy.Spec{Name: "a", Network: allowing("a.com")}, ""},
		"a stricter policy on its template": {
			policy.Spec{Name: "wide", Match: base, Network: allowing("a.com")}, policy.Spec{Name: "a", Match: prodOnBase},
			"warning match: This policy's sdk_options break another policy. Other policies match the same sandboxes by template, and the options do not take in: wide.",
		},
		"the same with its rules repeated": {policy.Spec{Match: base, Network: allowing("a.com")}, policy.Spec{Name: "a", Match: prodOnBase, Network: allowing("a.com")}, ""},
		"the same while a part is unknown": {policy.Spec{Match: base, Network: allowing("a.com"), Unknown: policy.Unknown{Any: true}}, policy.Spec{Name: "a", Match: prodOnBase}, ""},
	} {
		t.Run(name, func(t *testing.T) { checkProblems(t, policy.Validate([]policy.Spec{c.earlier, c.spec}, 1), c.want) })
	}
}

func TestOptionsAreKnownUnlessAPolicyThatMayEncloseThemIsNot(t *testing.T) {
	elsewhere := &policy.Match{Metadata: map[string]string{"env": "dev"}}
	for name, c := range map[string]struct {
		other policy.Spec
		want  []bool // of the other policy, and of one that matches all
	}{
		"all is known":      {policy.Spec{}, []bool{true, true}},
		"templates":         {policy.Spec{Unknown: policy.Unknown{Templates: true}}, []bool{true, false}},
		"metadata":          {policy.Spec{Unknown: policy.Unknown{Metadata: true}}, []bool{false, false}},
		"timeout":           {policy.Spec{Unknown: policy.Unknown{MaxTimeout: true}}, []bool{false, false}},
		"network":           {policy.Spec{Unknown: policy.Unknown{Network: true}}, []bool{false, false}},
		"network elsewhere": {policy.Spec{Match: elsewhere, Unknown: policy.Unknown{Network: true}}, []bool{false, true}},
	} {
		specs := []policy.Spec{c.other, {}}
		if got := []bool{policy.OptionsKnown(specs, 0), policy.OptionsKnown(specs, 1)}; !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
