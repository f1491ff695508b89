package fleet

import "time"

// Memory is what one sweep must tell the next, by sandbox ID. Its JSON is part of the state format.
type Memory map[string]Record

// Record is what a sweep has learned about a sandbox and E2B does not store. Most sandboxes have none.
type Record struct {
	// Unconfirmed is set when a change to its egress failed: a self-hosted server stores rules before it applies them.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// Refusal is E2B's reason for a failure that trying again will not cure.
	Refusal string `json:"refusal,omitempty"`
	// Unread is set when the read before a repair failed. It makes audits repeat that read, or every plan would propose the repair again.
	Unread bool `json:"unread,omitempty"`
	// OwnMarker is Terraform's marker, if this is the sandbox that Terraform started with it.
	OwnMarker string `json:"own_marker,omitempty"`
	// CopiedMarker is set on any other sandbox with that marker.
	CopiedMarker bool `json:"copied_marker,omitempty"`
	// TimeoutSetAt is E2B's time at the repair of its timeout. It is kept only if it showed a clock to be behind.
	TimeoutSetAt time.Time `json:"timeout_set_at,omitzero"`
}

func (r Record) hasFailedRepair() bool { return r.Unconfirmed || r.Refusal != "" }
