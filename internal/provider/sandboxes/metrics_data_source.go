package sandboxes

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

type sandboxMetricsModel struct {
	SandboxID types.String `tfsdk:"sandbox_id"`
	core.PeriodModel
	Samples []sandboxSample `tfsdk:"samples"`
	Latest  *sandboxSample  `tfsdk:"latest"`
}

type sandboxSample struct {
	Timestamp      types.String `tfsdk:"timestamp"`
	CPUCount       int64        `tfsdk:"cpu_count"`
	CPUUsedPercent float64      `tfsdk:"cpu_used_percent"`
	MemoryUsed     int64        `tfsdk:"memory_used_bytes"`
	MemoryCache    int64        `tfsdk:"memory_cache_bytes"`
	MemoryTotal    int64        `tfsdk:"memory_total_bytes"`
	DiskUsed       int64        `tfsdk:"disk_used_bytes"`
	DiskTotal      int64        `tfsdk:"disk_total_bytes"`
}

func sandboxSampleOf(s e2b.SandboxSample) sandboxSample {
	return sandboxSample{
		Timestamp: core.Timestamp(time.Unix(s.UnixTime, 0)), CPUCount: s.CPUCount, CPUUsedPercent: s.CPUUsedPercent,
		MemoryUsed: s.MemoryUsed, MemoryCache: s.MemoryCache, MemoryTotal: s.MemoryTotal, DiskUsed: s.DiskUsed, DiskTotal: s.DiskTotal,
	}
}

// NewMetricsDataSource returns the e2b_sandbox_metrics data source.
func NewMetricsDataSource() datasource.DataSource {
	sample := core.DataAttributes{
		"timestamp":          core.ComputedString("When it was taken, in RFC 3339."),
		"cpu_count":          core.ComputedInt64("Number of vCPUs."),
		"cpu_used_percent":   core.ComputedFloat64("CPU in use, in percent."),
		"memory_used_bytes":  core.ComputedInt64("Memory in use, in bytes."),
		"memory_cache_bytes": core.ComputedInt64("Memory that holds the page cache, in bytes."),
		"memory_total_bytes": core.ComputedInt64("All memory, in bytes."),
		"disk_used_bytes":    core.ComputedInt64("Disk in use, in bytes."),
		"disk_total_bytes":   core.ComputedInt64("All of the disk, in bytes."),
	}
	return core.NewPeriodDataSource("e2b_sandbox_metrics", readSandboxMetrics, schema.Schema{
		MarkdownDescription: "A sandbox's use of CPU, memory and disk. Reading it does not resume the sandbox. " +
			"There are no samples for a sandbox that has only just started or that E2B does not know, or on a server without a metrics store.",
		Attributes: core.DataAttributes{
			"sandbox_id": core.RequiredString(validSandboxID, "ID of the sandbox, which may have ended."),
			"samples":    core.ComputedObjects("The samples, oldest first.", sample),
			"latest":     schema.SingleNestedAttribute{Computed: true, Attributes: sample, MarkdownDescription: "The newest sample, or null if there is none."},
		},
	})
}

func readSandboxMetrics(ctx context.Context, api *e2b.Client, m *sandboxMetricsModel) error {
	samples, err := api.SandboxMetrics(ctx, m.SandboxID.ValueString(), m.Period())
	slices.SortStableFunc(samples, func(a, b e2b.SandboxSample) int { return cmp.Compare(a.UnixTime, b.UnixTime) })
	if m.Samples = core.ConvertAll(samples, sandboxSampleOf); len(samples) > 0 {
		m.Latest = &m.Samples[len(samples)-1]
	}
	return err
}
