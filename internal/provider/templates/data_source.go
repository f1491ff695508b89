package templates

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/builder"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

var untaggedName = core.StringCheck{Subject: "template name", Check: func(text string) error {
	if ref := e2b.ParseTemplateRef(text); ref.HasTag {
		return fmt.Errorf("pass the tag by itself, as tag = %q", ref.Tag)
	}
	return core.CheckTemplateReference(text)
}}

type templateDataModel struct {
	templateFacts
	Tag  types.String `tfsdk:"tag"`
	Tags types.Map    `tfsdk:"tags"`
}

type templateDataSource struct{ core.DataSourceBase }

func NewDataSource() datasource.DataSource {
	return &templateDataSource{core.NewDataSourceBase("e2b_template")}
}

func (*templateDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "One of the team's templates, with the build behind one of its tags. " +
			"E2B does not describe another team's public template, such as `base`: use its name directly.",
		Attributes: core.MergeAttributes(templateFactAttributes(), core.DataAttributes{
			"id": schema.StringAttribute{
				Optional: true, Computed: true,
				Validators:          []validator.String{untaggedName, stringvalidator.ExactlyOneOf(path.MatchRoot("name"))},
				MarkdownDescription: "ID of the template. Set this or `name`; there is no default.",
			},
			"name": schema.StringAttribute{
				Optional: true, Computed: true, Validators: untaggedName.ForString(),
				MarkdownDescription: "Name of the template. Set this or `id`; there is no default.",
			},
			"tag": schema.StringAttribute{
				Optional: true, Validators: core.NonBlank.ForString(),
				MarkdownDescription: "Tag whose build to describe, which must then be ready. Default: `default`, if that has a ready build.",
			},
			"tags": core.ComputedStringMap("Build IDs by tag, for `default` and the other tags whose newest build is ready. The provider's own `tf-` tags are left out."),
		}),
	}
}

func (d *templateDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	core.ReadData(ctx, &d.DataSourceBase, req, resp, func(m *templateDataModel) error {
		id, err := d.API.ResolveTemplate(ctx, cmp.Or(m.ID.ValueString(), m.Name.ValueString()))
		if err != nil {
			return err
		}
		seen, err := builder.Builder{API: d.API}.Inspect(ctx, id, "")
		if err != nil {
			return err
		}
		_, requested := seen.Tags[e2b.DefaultTag]
		maps.DeleteFunc(seen.Tags, func(tag, buildID string) bool {
			build, _ := seen.Template.Build(buildID)
			return builder.IsOwnTag(tag) || build.Status != e2b.BuildReady
		})
		if requested && seen.Tags[e2b.DefaultTag] == "" {
			if err := d.findDefaultBuild(ctx, seen); err != nil {
				return err
			}
		}
		build, ready := seen.Template.Build(seen.Tags[cmp.Or(strings.ToLower(m.Tag.ValueString()), e2b.DefaultTag)])
		if !ready && !m.Tag.IsNull() {
			return core.AtAttribute(path.Root("tag"), fmt.Errorf("template %s has no tag %s whose newest build is ready", id, m.Tag))
		}

		facts := templateFactsOf(seen.Template.Template, build, int64(len(seen.Template.Builds)))
		facts.ID, facts.Name = core.ConfiguredOr(m.ID, facts.ID), core.ConfiguredOr(m.Name, facts.Name)
		m.templateFacts, m.Tags = facts, core.StringMap(seen.Tags)
		return nil
	})
}

// findDefaultBuild is for when the default tag's newest build is not ready. Only the list tells which older one it launches.
func (d *templateDataSource) findDefaultBuild(ctx context.Context, seen builder.Inspection) error {
	for listed, err := range d.API.Templates(ctx) {
		if err != nil || listed.ID == seen.Template.ID {
			if build := listed.DefaultBuild(); build.ID != "" {
				seen.Tags[e2b.DefaultTag] = build.ID
			}
			return err
		}
	}
	return nil
}
