package fleet

import (
	"github.com/google/uuid"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// markerOf returns the marker that Terraform gives each sandbox that it starts. Only a UUID can be one.
func markerOf(sandbox e2b.ListedSandbox) string {
	marker := sandbox.Metadata[e2b.CreateIDKey]
	if uuid.Validate(marker) != nil {
		return ""
	}
	return marker
}

// markerOwners gives, for each marker, the ID of the one sandbox that Terraform started with it.
// A fork inherits the marker, and code can copy it. A marker whose owner is not known has no entry.
func markerOwners(sandboxes []e2b.ListedSandbox, memory Memory) map[string]string {
	carriers := map[string][]e2b.ListedSandbox{}
	for _, sandbox := range sandboxes {
		if marker := markerOf(sandbox); marker != "" && !memory[sandbox.ID].CopiedMarker {
			carriers[marker] = append(carriers[marker], sandbox)
		}
	}
	owners := map[string]string{}
	for marker, all := range carriers {
		// Start times cannot pick one of several: a resume makes a source look newer than its fork.
		if len(all) == 1 {
			owners[marker] = all[0].ID
		}
	}
	// An owner from an earlier sweep wins, also if it has ended since.
	for id, record := range memory {
		if record.OwnMarker != "" {
			owners[record.OwnMarker] = id
		}
	}
	return owners
}
