package policy

import (
	"cmp"
	"encoding/json"
	"slices"
)

// longestSuggestedSeconds is the most that every one of E2B's plans allows. Above a plan's limit, a create fails.
const longestSuggestedSeconds = 3600

// Options is what Sandbox.create needs to start a sandbox that complies.
type Options struct {
	egress          Egress
	noPublicTraffic bool
	timeoutSeconds  int64
	metadata        map[string]string
}

// Encloses reports whether m picks every sandbox that has other's metadata. Templates
// are never compared: a plan may not know their IDs, and options must be known then.
func (m Match) Encloses(other Match) bool {
	return m.Templates == nil && hasAll(other.Metadata, m.Metadata)
}

// Options complies with p, and with each of the team's policies that encloses it.
func (p Policy) Options(team []Policy) Options {
	options := Options{metadata: p.Match.Metadata}
	var ceilings []Egress
	enclosing := slices.DeleteFunc(slices.Clone(team), func(other Policy) bool { return !other.Match.Encloses(p.Match) })
	for _, held := range append(enclosing, p) {
		ceilings = append(ceilings, held.Ceiling)
		options.noPublicTraffic = options.noPublicTraffic || held.NoPublicTraffic
		if held.MaxTimeoutSeconds > 0 {
			options.timeoutSeconds = min(held.MaxTimeoutSeconds, cmp.Or(options.timeoutSeconds, longestSuggestedSeconds))
		}
	}
	options.egress = Egress{}.Narrow(ceilings...)
	options.egress.NoInternet = p.Ceiling.NoInternet && slices.Contains(options.egress.Deny, AllTraffic)
	return options
}

// Overlooked names the policies that match every sandbox of p by its template, and that p's options do not satisfy.
func (p Policy) Overlooked(team []Policy) (names []string) {
	if len(p.Match.Templates) == 0 {
		return nil
	}
	options := p.Options(team).JavaScript()
	for _, other := range team {
		isOutside := func(template string) bool { return !slices.Contains(other.Match.Templates, template) }
		if slices.ContainsFunc(p.Match.Templates, isOutside) {
			continue
		}
		other.Match.Templates = nil
		if p.Options(append(slices.Clone(team), other)).JavaScript() != options {
			names = append(names, other.Name)
		}
	}
	return names
}

// Withheld returns the entries of p's allowlist that an enclosing policy keeps out of the options.
func (o Options) Withheld(p Policy) []string {
	return slices.DeleteFunc(slices.Clone(p.Ceiling.Allow), func(entry string) bool {
		return len(Egress{Allow: []string{entry}, Deny: []string{AllTraffic}, DNSServers: []string{}}.Beyond(o.egress)) == 0
	})
}

// JavaScript returns the options as JSON for the JS SDK's Sandbox.create.
func (o Options) JavaScript() string {
	type network struct {
		AllowOut           []string `json:"allowOut,omitempty"`
		DenyOut            []string `json:"denyOut,omitempty"`
		AllowPublicTraffic *bool    `json:"allowPublicTraffic,omitempty"`
	}
	return encode(struct {
		TimeoutMS           int64             `json:"timeoutMs,omitempty"`
		Metadata            map[string]string `json:"metadata,omitempty"`
		AllowInternetAccess *bool             `json:"allowInternetAccess,omitempty"`
		Network             network           `json:"network,omitzero"`
	}{o.timeoutSeconds * 1000, o.metadata, falseIf(o.egress.NoInternet), network{o.egress.Allow, o.egress.Deny, falseIf(o.noPublicTraffic)}})
}

// Python returns the options as JSON keyword arguments for the Python SDK's Sandbox.create.
func (o Options) Python() string {
	type network struct {
		AllowOut           []string `json:"allow_out,omitempty"`
		DenyOut            []string `json:"deny_out,omitempty"`
		AllowPublicTraffic *bool    `json:"allow_public_traffic,omitempty"`
	}
	return encode(struct {
		Timeout             int64             `json:"timeout,omitempty"`
		Metadata            map[string]string `json:"metadata,omitempty"`
		AllowInternetAccess *bool             `json:"allow_internet_access,omitempty"`
		Network             network           `json:"network,omitzero"`
	}{o.timeoutSeconds, o.metadata, falseIf(o.egress.NoInternet), network{o.egress.Allow, o.egress.Deny, falseIf(o.noPublicTraffic)}})
}

// falseIf never gives true, which would override a team's stricter default.
func falseIf(forbidden bool) *bool {
	if forbidden {
		return new(false)
	}
	return nil
}

func encode[T any](options T) string {
	text, _ := json.Marshal(options) // Strings, numbers and booleans always encode.
	return string(text)
}
