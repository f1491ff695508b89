package account

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

type listedVolumeModel struct {
	ID   string `tfsdk:"id"`
	Name string `tfsdk:"name"`
}

type volumesModel struct {
	IDs     types.List          `tfsdk:"ids"`
	Names   types.List          `tfsdk:"names"`
	Volumes []listedVolumeModel `tfsdk:"volumes"`
}

type volumesDataSource struct{ core.DataSourceBase }

// NewVolumesDataSource returns the e2b_volumes data source.
func NewVolumesDataSource() datasource.DataSource {
	return &volumesDataSource{core.NewDataSourceBase("e2b_volumes")}
}

func (*volumesDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "The team's volumes, in order of name.",
		Attributes: core.DataAttributes{
			"ids":   core.ComputedStrings("IDs of the volumes."),
			"names": core.ComputedStrings("Names of the volumes."),
			"volumes": core.ComputedObjects("The volumes.", core.DataAttributes{
				"id":   core.ComputedString("ID of the volume."),
				"name": core.ComputedString("Name of the volume, for use in a sandbox's `volume_mounts`."),
			}),
		},
	}
}

func (d *volumesDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	core.ReadData(ctx, &d.DataSourceBase, req, resp, func(m *volumesModel) error {
		volumes, err := d.API.Volumes(ctx)
		slices.SortFunc(volumes, func(a, b e2b.Volume) int { return strings.Compare(a.Name, b.Name) })
		m.IDs = core.StringList(core.ConvertAll(volumes, func(v e2b.Volume) string { return v.ID }))
		m.Names = core.StringList(core.ConvertAll(volumes, func(v e2b.Volume) string { return v.Name }))
		m.Volumes = core.ConvertAll(volumes, func(v e2b.Volume) listedVolumeModel { return listedVolumeModel(v) })
		return err
	})
}
