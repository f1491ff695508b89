package policy

import (
	"strings"
	"testing"
)

func TestEntriesThatE2BMatchesAreAccepted(t *testing.T) {
	for entry := range strings.FieldsSeq("github.com *.GitHub.com * localhost _dmarc.a-b.io xn--bcher-kva.de 1password.com 192.0.2.1 192.0.2.7/24 0.0.0.0/0") {
		if err := CheckAllowEntry(entry); err != nil {
			t.Errorf("%s: %v", entry, err)
		}
	}
}

func TestOtherEntriesAreRefusedWithTheRightSpelling(t *testing.T) {
	for entry, want := range map[string]string{
		"https://github.com/e2b": `"github.com"`, "github.com/e2b": `"github.com"`, "github.com:443": `"github.com"`,
		"\tgithub.com": `"github.com"`, "github.com.": `"github.com"`, "192.0.2.1:5432": `"192.0.2.1"`,
		"*github.com": `"*.github.com"`, ".github.com": `"*.github.com"`, "api.*.github.com": `"*.github.com"`,
		"api-*.github.com": `"*.github.com"`, "**.github.com": `"*.github.com"`, "bücher.de": `"xn--bcher-kva.de"`,
		"ALL_TRAFFIC": `"0.0.0.0/0"`, "0.0.0.0": `"0.0.0.0/0"`, "0.0.0.0/1": `"0.0.0.0/0"`,
		"192.0.2.0/024": `"192.0.2.0/24"`, "192.0.2.0/33": "0 to 32", "::/0": "IPv4 only", "2001:db8::1": "IPv4 only",
		"": "Write a domain", "192.0.2": "neither", "192.0.2.256": "neither", "github.*": "wildcard", "a.com,b.com": "neither",
	} {
		if err := CheckAllowEntry(entry); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: want %s, got %v", entry, want, err)
		}
	}
	for entry, want := range map[string]string{"evil.com": "never a domain", "*": "never a domain", "ALL_TRAFFIC": `"0.0.0.0/0"`, "::/0": "IPv4 only"} {
		if err := CheckDenyEntry(entry); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("deny %q: want %s, got %v", entry, want, err)
		}
	}
}

func TestAnObservedIntentMeansWhatE2BHas(t *testing.T) {
	allows, denies := [][]string{nil, {}, {"192.0.2.1"}}, [][]string{nil, {AllTraffic}, {"198.51.100.0/24"}, {AllTraffic, "198.51.100.0/24"}}
	var intents []Intent
	for _, allow := range allows {
		for _, deny := range denies {
			intents = append(intents, Intent{allow, deny, false}, Intent{allow, deny, true})
		}
	}
	for _, recorded := range intents {
		for _, actual := range intents {
			seen := recorded.Observe(actual.Allow, actual.DenyOut())
			if !SameSet(seen.Allow, actual.Allow) || !SameSet(seen.DenyOut(), actual.DenyOut()) {
				t.Errorf("%#v saw %#v as %#v", recorded, actual, seen)
			}
		}
	}
}

func TestAllowEntriesAreReadAsE2BReadsThem(t *testing.T) {
	ceiling := Egress{Allow: []string{"pypi.org"}, Deny: []string{AllTraffic}}
	for entry := range strings.FieldsSeq("1.0.0.0/00 192.0.2.0/0024 ::ffff:1.0.0.0/096 ::FFFF:100:0/96") {
		if beyond := (Egress{Allow: []string{entry}, Deny: []string{AllTraffic}}).Beyond(ceiling); len(beyond) == 0 {
			t.Errorf("%s passes", entry)
		}
	}
	if len(Egress{Deny: []string{"1.0.0.0/00"}}.Beyond(ceiling)) == 0 {
		t.Error("a deny with a padded length is relied on")
	}
	for _, entry := range []string{"::ffff:1.0.0.1%eth0", "fe80::1%eth0/64", " 192.0.2.1", "192.0.2.0/24 ", "192.0.2.0/+8", "192.0.2.0/", "192.0.02.1"} {
		if !IsDomain(entry) {
			t.Errorf("%q is read as a range", entry)
		}
	}
}
