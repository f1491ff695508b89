package sandboxes

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"golang.org/x/sync/errgroup"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

type snapshotFacts struct {
	ID       types.String `tfsdk:"id"`
	Name     types.String `tfsdk:"name"`
	FullName types.String `tfsdk:"full_name"`
	Tag      types.String `tfsdk:"tag"`
}

type snapshotsModel struct {
	SandboxID types.String    `tfsdk:"sandbox_id"`
	Name      types.String    `tfsdk:"name"`
	Limit     types.Int64     `tfsdk:"limit"`
	IDs       types.List      `tfsdk:"ids"`
	Snapshots []snapshotFacts `tfsdk:"snapshots"`
}

// NewSnapshotsDataSource returns the e2b_snapshots data source.
func NewSnapshotsDataSource() datasource.DataSource {
	return core.NewDataSource("e2b_snapshots", readSnapshots, schema.Schema{
		MarkdownDescription: "The team's snapshots, newest first. Each one that has a name takes a further call, for its ID.",
		Attributes: core.DataAttributes{
			"sandbox_id": core.OptionalString(validSandboxID,
				"Only the snapshots of this sandbox, which may be gone. A server that ignores this filter gives an error, since no snapshot shows its source."),
			"name":  core.OptionalString(snapshotName, "Only the snapshot of this name."),
			"limit": core.OptionalInt64(int64validator.AtLeast(1), "The most snapshots to return. Default: all."),

			"ids": core.ComputedStrings("IDs of the snapshots."),
			"snapshots": core.ComputedObjects("The snapshots.", core.DataAttributes{
				"id":        core.ComputedString("ID of the snapshot. As a sandbox's `template`, it launches the `default` tag."),
				"name":      core.ComputedString("Its name within the team, if it has one."),
				"full_name": core.ComputedString("Its name with the team, as `team/name`."),
				"tag":       core.ComputedString("Tag of its newest build, which `<id>:<tag>` launches. Normally `default`."),
			}),
		},
	})
}

func readSnapshots(ctx context.Context, api *e2b.Client, m *snapshotsModel) error {
	filter := e2b.SnapshotFilter{SandboxID: m.SandboxID.ValueString(), Name: m.Name.ValueString()}
	snapshots, err := e2b.Collect(api.Snapshots(ctx, filter), int(m.Limit.ValueInt64()))
	if err != nil {
		return err
	}
	m.Snapshots, err = describeSnapshots(ctx, api, snapshots)
	m.IDs = core.StringList(core.ConvertAll(m.Snapshots, func(f snapshotFacts) string { return f.ID.ValueString() }))
	return err
}

// describeSnapshots leaves out a snapshot that is deleted before its ID is known.
func describeSnapshots(ctx context.Context, api *e2b.Client, snapshots []e2b.ListedSnapshot) ([]snapshotFacts, error) {
	const callsAtOnce = 8
	facts := make([]snapshotFacts, len(snapshots))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(callsAtOnce)
	for i, snapshot := range snapshots {
		group.Go(func() error {
			id, err := api.SnapshotTemplateID(ctx, snapshot)
			fullName := e2b.Template{Names: snapshot.Names}.FullName("")
			facts[i] = snapshotFacts{core.StringOrNull(id), core.StringOrNull(e2b.ParseTemplateRef(fullName).Name), core.StringOrNull(fullName), core.StringOrNull(snapshot.Tag())}
			return e2b.IgnoreNotFound(err)
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(facts, func(f snapshotFacts) bool { return f.ID.IsNull() }), err
}
