package e2b

import (
	"reflect"
	"slices"
)

// JSON decoding accepts null, and objects that lack every field. The checks here keep such a
// reply from reading as an empty team, an absent object or a limit of zero.

// identified is a reply that has an ID. A JSON object without one is not that reply.
type identified interface{ identity() string }

// completable is a reply that must have more fields than an ID.
type completable interface{ isComplete() bool }

// hasShape reports whether a decoded reply, or each item of a list, has what E2B always sends.
func hasShape(reply any) bool {
	switch reply := reply.(type) {
	case completable:
		return reply.isComplete()
	case identified:
		return reply.identity() != ""
	}
	list := reflect.ValueOf(reply)
	if list.Kind() != reflect.Slice {
		return true
	}
	for i := range list.Len() {
		if !hasShape(list.Index(i).Interface()) {
			return false
		}
	}
	return !list.IsNil()
}

func allSet(fields ...string) bool { return !slices.Contains(fields, "") }

func (s ListedSandbox) isComplete() bool {
	return allSet(s.ID, s.TemplateID, string(s.State)) && !s.StartedAt.IsZero() && !s.EndAt.IsZero()
}

func (t TemplateDetail) isComplete() bool  { return t.ID != "" && hasShape(t.Builds) }
func (b Build) isComplete() bool           { return allSet(b.ID, string(b.Status)) }
func (r BuildRef) isComplete() bool        { return allSet(r.TemplateID, r.BuildID) }
func (p BuildProgress) isComplete() bool   { return p.Status != "" }
func (t listedTag) isComplete() bool       { return allSet(t.Tag, t.BuildID) }
func (s UploadSlot) isComplete() bool      { return s.Present || s.URL != "" }
func (v Volume) isComplete() bool          { return allSet(v.ID, v.Name) }
func (s Secret) isComplete() bool          { return allSet(s.ID, s.Name) }
func (w Webhook) isComplete() bool         { return allSet(w.ID, w.URL) }
func (e SandboxEvent) isComplete() bool    { return allSet(e.ID, e.Type) }
func (p sandboxLogPage) isComplete() bool  { return hasShape(p.Logs) }
func (e SandboxLogEntry) isComplete() bool { return !e.Timestamp.IsZero() }
func (s SandboxSample) isComplete() bool   { return s.UnixTime != 0 }
func (s TeamSample) isComplete() bool      { return s.UnixTime != 0 }
func (p teamPeak) isComplete() bool        { return p.Value != nil }
func (r limitsReply) isComplete() bool     { return r.Limits != TeamLimits{} }
func (s TeamStatus) isComplete() bool      { return s.Banned != nil && s.Blocked != nil }
