package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

type metricsModel struct {
	core.PeriodModel
	TeamID        types.String  `tfsdk:"team_id"`
	Samples       []sampleModel `tfsdk:"samples"`
	MaxConcurrent types.Int64   `tfsdk:"max_concurrent_sandboxes"`
	MaxStartRate  types.Float64 `tfsdk:"max_starts_per_second"`
}

type sampleModel struct {
	Timestamp  types.String `tfsdk:"timestamp"`
	Concurrent int64        `tfsdk:"concurrent_sandboxes"`
	StartRate  float64      `tfsdk:"starts_per_second"`
}

// NewMetricsDataSource returns the e2b_team_metrics data source.
func NewMetricsDataSource() datasource.DataSource {
	return core.NewPeriodDataSource("e2b_team_metrics", readMetrics, schema.Schema{
		MarkdownDescription: "How many sandboxes the team has run and started over time. A server without a metrics store has no samples, and peaks of 0.",
		Attributes: core.DataAttributes{
			"team_id":                  core.ComputedString("ID of the team: the provider's `team_id`, or if that is not set, the one that E2B's replies show for the API key."),
			"max_concurrent_sandboxes": core.ComputedInt64("Highest number of sandboxes that ran at once in the period."),
			"max_starts_per_second":    core.ComputedFloat64("Highest rate at which sandboxes started in the period, per second."),
			"samples": core.ComputedObjects("The samples, oldest first.", core.DataAttributes{
				"timestamp":            core.ComputedString("When it was taken, in RFC 3339."),
				"concurrent_sandboxes": core.ComputedInt64("Sandboxes running at once."),
				"starts_per_second":    core.ComputedFloat64("Sandboxes started per second."),
			}),
		},
	})
}

func readMetrics(ctx context.Context, api *e2b.Client, m *metricsModel) error {
	err := m.read(ctx, api)
	if errors.Is(err, e2b.ErrTeamUnknown) || errors.Is(err, e2b.ErrMetricsDenied) {
		return fmt.Errorf("%w\n\nSet team_id in the provider block (E2B_PROJECT_ID, E2B_TEAM_ID) to the API key's own team", err)
	}
	return err
}

func (m *metricsModel) read(ctx context.Context, api *e2b.Client) error {
	teamID, err := api.FindTeamID(ctx)
	if err != nil {
		return err
	}
	samples, err := api.TeamMetrics(ctx, teamID, m.Period())
	if err != nil {
		return err
	}
	concurrent, err := api.TeamPeak(ctx, teamID, e2b.ConcurrentSandboxes, m.Period())
	if err != nil {
		return err
	}
	startRate, err := api.TeamPeak(ctx, teamID, e2b.SandboxStartRate, m.Period())
	if err != nil {
		return err
	}

	slices.SortStableFunc(samples, func(a, b e2b.TeamSample) int { return cmp.Compare(a.UnixTime, b.UnixTime) })
	m.Samples = core.ConvertAll(samples, func(sample e2b.TeamSample) sampleModel {
		return sampleModel{core.Timestamp(time.Unix(sample.UnixTime, 0)), sample.Concurrent, sample.StartsPerSecond}
	})
	m.TeamID, m.MaxConcurrent, m.MaxStartRate = types.StringValue(teamID), types.Int64Value(int64(math.Round(concurrent))), types.Float64Value(startRate)
	return nil
}
