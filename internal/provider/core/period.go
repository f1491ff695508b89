package core

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// PeriodModel holds the start and end arguments of a data source that reads history. Embed it in the model.
type PeriodModel struct {
	Start types.String `tfsdk:"start"`
	End   types.String `tfsdk:"end"`
}

// Period returns the arguments as times. One that is null, unknown or invalid becomes the zero time.
func (m PeriodModel) Period() e2b.Period {
	start, _ := time.Parse(time.RFC3339, m.Start.ValueString())
	end, _ := time.Parse(time.RFC3339, m.End.ValueString())
	return e2b.Period{Start: start, End: end}
}

// NewPeriodDataSource is [NewDataSource] for a model that embeds [PeriodModel]. It adds start and end to the schema.
func NewPeriodDataSource[M any](typeName string, read DataReader[M], dataSchema schema.Schema) datasource.DataSourceWithValidateConfig {
	dataSchema.Attributes["start"] = OptionalString(RFC3339, "Earliest time to include, in RFC 3339. Default: as far back as E2B chooses.")
	dataSchema.Attributes["end"] = OptionalString(RFC3339, "Latest time to include, in RFC 3339. Default: now.")
	return periodSource{NewDataSource(typeName, read, dataSchema)}
}

type periodSource struct {
	datasource.DataSourceWithConfigure
}

// ValidateConfig checks that the period does not end before it starts.
func (periodSource) ValidateConfig(ctx context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	var m PeriodModel
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("start"), &m.Start)...)
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("end"), &m.End)...)
	if period := m.Period(); !period.End.IsZero() && period.End.Before(period.Start) {
		resp.Diagnostics.AddAttributeError(path.Root("end"), "Invalid period", "end is before start. Swap them.")
	}
}
