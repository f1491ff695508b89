package sandboxes

import (
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

// windowModel holds the arguments that choose how much of a long history to return, and from which end.
type windowModel struct {
	Limit       types.Int64 `tfsdk:"limit"`
	OldestFirst types.Bool  `tfsdk:"oldest_first"`
}

// windowAttributes returns the schema of windowModel. The descriptions call the entries items.
func windowAttributes(items string) core.DataAttributes {
	return core.DataAttributes{
		"limit":        core.OptionalInt64(int64validator.AtLeast(1), "Maximum number of "+items+" to return. Default: 100."),
		"oldest_first": core.OptionalBool("Whether to start from the oldest " + items + " instead of the newest. Default: `false`."),
	}
}

// limitOrDefault returns the number of entries to return.
func (m windowModel) limitOrDefault() int { return int(core.Int64Or(m.Limit, 100)) }

// preciseTimestamp formats a time in RFC 3339 with fractions of a second, which show the order of entries.
func preciseTimestamp(at time.Time) string { return at.UTC().Format(time.RFC3339Nano) }
