package provider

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

// periodModel bounds a data source that reads history.
type periodModel struct {
	Start types.String `tfsdk:"start"`
	End   types.String `tfsdk:"end"`
}

func periodAttributes() dataAttributes {
	return dataAttributes{
		"start": schema.StringAttribute{
			Optional: true, Validators: rfc3339.alone(),
			MarkdownDescription: "Earliest time to include, in RFC 3339. Default: as far back as E2B chooses.",
		},
		"end": schema.StringAttribute{
			Optional: true, Validators: rfc3339.alone(),
			MarkdownDescription: "Latest time to include, in RFC 3339. Default: now.",
		},
	}
}

// period has a zero time for what is null, unknown or left to its validator.
func (m periodModel) period() e2b.Period {
	start, _ := time.Parse(time.RFC3339, m.Start.ValueString())
	end, _ := time.Parse(time.RFC3339, m.End.ValueString())
	return e2b.Period{Start: start, End: end}
}

// periodSource is a data source with a periodModel.
type periodSource struct{ dataSourceBase }

func (*periodSource) ValidateConfig(ctx context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	var m periodModel
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("start"), &m.Start)...)
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("end"), &m.End)...)
	if period := m.period(); !period.End.IsZero() && period.End.Before(period.Start) {
		resp.Diagnostics.AddAttributeError(path.Root("end"), "Invalid period", "end is before start. Swap them.")
	}
}

// windowModel picks an end of a long history.
type windowModel struct {
	Limit       types.Int64 `tfsdk:"limit"`
	OldestFirst types.Bool  `tfsdk:"oldest_first"`
}

func windowAttributes(items string) dataAttributes {
	return dataAttributes{
		"limit": schema.Int64Attribute{
			Optional: true, Validators: []validator.Int64{int64validator.AtLeast(1)},
			MarkdownDescription: "Most " + items + " to return. Default: 100.",
		},
		"oldest_first": schema.BoolAttribute{
			Optional:            true,
			MarkdownDescription: "Whether to start from the oldest " + items + " and not the newest. Default: `false`.",
		},
	}
}

func (m windowModel) limit() int { return int(int64Or(m.Limit, 100)) }

func historyOfSandbox() dataAttributes {
	return dataAttributes{"sandbox_id": schema.StringAttribute{
		Required: true, Validators: idOfSandbox.alone(), MarkdownDescription: "ID of the sandbox, which may have ended.",
	}}
}

// preciseTimestamp keeps the fraction of a second that orders entries.
func preciseTimestamp(at time.Time) string { return at.UTC().Format(time.RFC3339Nano) }
