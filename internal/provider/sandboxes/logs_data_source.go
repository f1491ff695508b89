package sandboxes

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

type sandboxLogsModel struct {
	SandboxID types.String `tfsdk:"sandbox_id"`
	Level     types.String `tfsdk:"level"`
	Search    types.String `tfsdk:"search"`
	core.PeriodModel
	windowModel
	Entries []sandboxLogEntry `tfsdk:"entries"`
}

type sandboxLogEntry struct {
	Timestamp string    `tfsdk:"timestamp"`
	Level     string    `tfsdk:"level"`
	Message   string    `tfsdk:"message"`
	Fields    types.Map `tfsdk:"fields"`
}

// NewLogsDataSource returns the e2b_sandbox_logs data source.
func NewLogsDataSource() datasource.DataSource {
	return core.NewPeriodDataSource("e2b_sandbox_logs", readSandboxLogs, schema.Schema{
		MarkdownDescription: "E2B's log of a sandbox, for up to seven days. Reading it does not resume the sandbox, and one that E2B does not know has no entries. " +
			"The entries are stored in state, with whatever they tell of the sandbox's commands.",
		Attributes: core.MergeAttributes(windowAttributes("entries"), core.DataAttributes{
			"sandbox_id": core.RequiredString(validSandboxID, "ID of the sandbox, which may have ended."),
			"level": core.OptionalString(stringvalidator.OneOf("debug", "info", "warn", "error"),
				"Lowest level to include: `debug`, `info`, `warn` or `error`. Default: all."),
			"search": core.OptionalString(stringvalidator.UTF8LengthAtMost(256),
				"Only entries whose message has this text, in the same letter case. At most 256 characters."),
			"entries": core.ComputedObjects("The entries, newest first unless `oldest_first` is set.", core.DataAttributes{
				"timestamp": core.ComputedString("When it was written, in RFC 3339."),
				"level":     core.ComputedString("`debug`, `info`, `warn` or `error`."),
				"message":   core.ComputedString("Its text."),
				"fields":    core.ComputedStringMap("Its structured fields."),
			}),
		}),
	})
}

func readSandboxLogs(ctx context.Context, api *e2b.Client, m *sandboxLogsModel) error {
	entries, err := e2b.Collect(api.SandboxLogs(ctx, m.SandboxID.ValueString(), e2b.SandboxLogFilter{
		Period: m.Period(), Level: m.Level.ValueString(), Search: m.Search.ValueString(), OldestFirst: m.OldestFirst.ValueBool(),
	}), m.limitOrDefault())
	m.Entries = core.ConvertAll(entries, func(entry e2b.SandboxLogEntry) sandboxLogEntry {
		return sandboxLogEntry{preciseTimestamp(entry.Timestamp), entry.Level, entry.Message, core.StringMap(entry.Fields)}
	})
	return err
}
