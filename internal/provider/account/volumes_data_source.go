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

// NewVolumesDataSource returns the e2b_volumes data source.
func NewVolumesDataSource() datasource.DataSource {
	return core.NewDataSource("e2b_volumes", readVolumes, schema.Schema{
		MarkdownDescription: "The team's volumes, in order of name.",
		Attributes: core.DataAttributes{
			"ids":   core.ComputedStrings("IDs of the volumes."),
			"names": core.ComputedStrings("Names of the volumes."),
			"volumes": core.ComputedObjects("The volumes.", core.DataAttributes{
				"id":   core.ComputedString("ID of the volume."),
				"name": core.ComputedString("Name of the volume, for use in a sandbox's `volume_mounts`."),
			}),
		},
	})
}

func readVolumes(ctx context.Context, api *e2b.Client, m *volumesModel) error {
	volumes, err := api.Volumes(ctx)
	slices.SortFunc(volumes, func(a, b e2b.Volume) int { return strings.Compare(a.Name, b.Name) })
	m.IDs = core.StringList(core.ConvertAll(volumes, func(v e2b.Volume) string { return v.ID }))
	m.Names = core.StringList(core.ConvertAll(volumes, func(v e2b.Volume) string { return v.Name }))
	m.Volumes = core.ConvertAll(volumes, func(v e2b.Volume) listedVolumeModel { return listedVolumeModel(v) })
	return err
}
