package templates

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/builder"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

// templateSummary is what E2B reports of a template and one of its builds.
type templateSummary struct {
	ID            types.String `tfsdk:"id"`
	Name          types.String `tfsdk:"name"`
	FullName      types.String `tfsdk:"full_name"`
	Public        types.Bool   `tfsdk:"public"`
	CreatedAt     types.String `tfsdk:"created_at"`
	UpdatedAt     types.String `tfsdk:"updated_at"`
	LastSpawnedAt types.String `tfsdk:"last_spawned_at"`
	SpawnCount    types.Int64  `tfsdk:"spawn_count"`
	BuildCount    types.Int64  `tfsdk:"build_count"`
	CPUCount      types.Int64  `tfsdk:"cpu_count"`
	MemoryMB      types.Int64  `tfsdk:"memory_mb"`
	buildOutputs
}

func templateSummaryOf(template e2b.Template, build e2b.Build, buildCount int64) templateSummary {
	fullName := template.FullName("")
	return templateSummary{
		ID: types.StringValue(template.ID), Name: core.StringOrNull(e2b.ParseTemplateRef(fullName).Name), FullName: core.StringOrNull(fullName),
		Public: types.BoolValue(template.Public), CreatedAt: core.Timestamp(template.CreatedAt), UpdatedAt: core.Timestamp(template.UpdatedAt),
		LastSpawnedAt: core.Timestamp(template.LastSpawnedAt), SpawnCount: types.Int64Value(template.SpawnCount), BuildCount: types.Int64Value(buildCount),
		CPUCount: core.Int64OrNull(build.CPUCount), MemoryMB: core.Int64OrNull(build.MemoryMB), buildOutputs: outputsOf(template.ID, build),
	}
}

func templateSummaryAttributes() core.DataAttributes {
	return core.DataAttributes{
		"id":              core.ComputedString("ID of the template."),
		"name":            core.ComputedString("Its name within the team, if it has one."),
		"full_name":       core.ComputedString("Its name with the team, as `team/name`."),
		"public":          core.ComputedBool("Whether other teams may launch it."),
		"created_at":      core.ComputedString("When it was made, in RFC 3339."),
		"updated_at":      core.ComputedString("When it last changed, in RFC 3339."),
		"last_spawned_at": core.ComputedString("When a sandbox last started from it, in RFC 3339."),
		"spawn_count":     core.ComputedInt64("How many sandboxes have started from it."),
		"build_count":     core.ComputedInt64("How many builds it has."),
		"build_id":        core.ComputedString("ID of the build. This and the build's other attributes are null when there is none."),
		"reference":       core.ComputedString("`<id>:<build_id>`, which launches exactly that build."),
		"cpu_count":       core.ComputedInt64("The build's number of vCPUs."),
		"memory_mb":       core.ComputedInt64("The build's memory in MiB."),
		"disk_size_mb":    core.ComputedInt64("The build's disk size in MiB."),
		"envd_version":    core.ComputedString("Version of E2B's agent in the build."),
	}
}

type templatesModel struct {
	IDs       types.List        `tfsdk:"ids"`
	Templates []templateSummary `tfsdk:"templates"`
}

// NewTemplatesDataSource returns the e2b_templates data source.
func NewTemplatesDataSource() datasource.DataSource {
	return core.NewDataSource("e2b_templates", readTemplates, schema.Schema{
		MarkdownDescription: "The team's templates, newest first, without those in which the provider builds a Dockerfile's stages.",
		Attributes: core.DataAttributes{
			"ids":       core.ComputedStrings("IDs of the templates."),
			"templates": core.ComputedObjects("The templates, each with the build that its `default` tag launches.", templateSummaryAttributes()),
		},
	})
}

func readTemplates(ctx context.Context, api *e2b.Client, m *templatesModel) error {
	templates, err := e2b.Collect(api.Templates(ctx), 0)
	templates = slices.DeleteFunc(templates, func(listed e2b.ListedTemplate) bool { return builder.IsStageTemplate(listed.Template) })
	m.Templates = core.ConvertAll(templates, func(listed e2b.ListedTemplate) templateSummary {
		return templateSummaryOf(listed.Template, listed.DefaultBuild(), listed.BuildCount)
	})
	m.IDs = core.StringList(core.ConvertAll(templates, func(listed e2b.ListedTemplate) string { return listed.ID }))
	return err
}
