package core

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// PeriodModel holds the start and end arguments of a data source that reads history. Embed it in the model.
type PeriodModel struct {
	Start types.String `tfsdk:"start"`
	End   types.String `tfsdk:"end"`
}

// PeriodAttributes returns the schema of [PeriodModel].
func PeriodAttributes() DataAttributes {
	return DataAttributes{
		"start": schema.StringAttribute{
			Optional: true, Validators: RFC3339.ForString(),
			MarkdownDescription: "Earliest time to include, in RFC 3339. Default: as far back as E2B chooses.",
		},
		"end": schema.StringAttribute{
			Optional: true, Validators: RFC3339.ForString(),
			MarkdownDescription: "Latest time to include, in RFC 3339. Default: now.",
		},
	}
}

// Period returns the arguments as times. One that is null, unknown or invalid becomes the zero time.
func (m PeriodModel) Period() e2b.Period {
	start, _ := time.Parse(time.RFC3339, m.Start.ValueString())
	end, _ := time.Parse(time.RFC3339, m.End.ValueString())
	return e2b.Period{Start: start, End: end}
}

// PeriodSource replaces [DataSourceBase] in a data source whose model has a [PeriodModel].
type PeriodSource struct{ DataSourceBase }

// ValidateConfig checks that the period does not end before it starts.
func (*PeriodSource) ValidateConfig(ctx context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	var m PeriodModel
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("start"), &m.Start)...)
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("end"), &m.End)...)
	if period := m.Period(); !period.End.IsZero() && period.End.Before(period.Start) {
		resp.Diagnostics.AddAttributeError(path.Root("end"), "Invalid period", "end is before start. Swap them.")
	}
}

// WindowModel holds the arguments that choose how much of a long history to return, and from which end.
type WindowModel struct {
	Limit       types.Int64 `tfsdk:"limit"`
	OldestFirst types.Bool  `tfsdk:"oldest_first"`
}

// WindowAttributes returns the schema of [WindowModel]. The descriptions call the entries items.
func WindowAttributes(items string) DataAttributes {
	return DataAttributes{
		"limit": schema.Int64Attribute{
			Optional: true, Validators: []validator.Int64{int64validator.AtLeast(1)},
			MarkdownDescription: "Maximum number of " + items + " to return. Default: 100.",
		},
		"oldest_first": schema.BoolAttribute{
			Optional:            true,
			MarkdownDescription: "Whether to start from the oldest " + items + " instead of the newest. Default: `false`.",
		},
	}
}

// LimitOrDefault returns the number of entries to return.
func (m WindowModel) LimitOrDefault() int { return int(Int64Or(m.Limit, 100)) }

// SandboxIDAttribute returns the argument that names the sandbox whose history is read.
func SandboxIDAttribute() DataAttributes {
	return DataAttributes{"sandbox_id": schema.StringAttribute{
		Required: true, Validators: SandboxID.ForString(), MarkdownDescription: "ID of the sandbox, which may have ended.",
	}}
}

// PreciseTimestamp formats a time in RFC 3339 with fractions of a second, which show the order of entries.
func PreciseTimestamp(at time.Time) string { return at.UTC().Format(time.RFC3339Nano) }
