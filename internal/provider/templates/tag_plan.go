package templates

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

var (
	taggedTemplate = core.StringCheck{Subject: "template", Check: func(text string) error {
		if e2b.ParseTemplateRef(text).HasTag || core.CheckTemplateReference(text) != nil {
			return errors.New(`write a template's ID or name without a tag or build ID, such as "analyst"`)
		}
		return nil
	}}
	taggedBuild = core.StringCheck{Subject: "build ID", Check: func(text string) error {
		if id, err := uuid.Parse(text); err != nil || id.String() != text {
			return errors.New("it must be a UUID in lower case, such as the build_id of an e2b_template resource or data source")
		}
		return nil
	}}
)

func (*templateTagResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "A tag that points at one build of a template, so that one pipeline can build and another promote. " +
			"Keep the tag out of that `e2b_template`'s `tags`, or the two move it back and forth.\n\n" +
			"E2B loses a build for good with the last tag that it has or had. So a destroy refuses to delete the only tag of `build_id`, " +
			"but earlier builds that never had another tag go with it. A destroy leaves in place a tag that someone else has moved, and `default`, which E2B cannot delete.",
		Attributes: map[string]schema.Attribute{
			"template": schema.StringAttribute{
				Required: true, Validators: taggedTemplate.ForString(),
				MarkdownDescription: "ID or name of one of the team's templates. A change applies in place: the tag is made on the new template before it leaves the old one.",
			},
			"tag": core.ImmutableString(core.UserTag, "The tag: lower-case letters, digits, `.`, `-` and `_`. One that exists must be imported, except `default`."),
			"build_id": schema.StringAttribute{
				Required: true, Validators: taggedBuild.ForString(),
				MarkdownDescription: "ID of a ready build of the template. A change moves the tag in place, as does an apply after someone else has moved it.",
			},
			"force_destroy": core.ForceDestroyFlag("Whether to delete the tag even if it is its build's only one, or someone else has moved it."),

			"id":          core.StableString("`<template_id>:<tag>`, which launches whichever build has the tag."),
			"template_id": core.StableString("ID of the template."),
			"reference":   schema.StringAttribute{Computed: true, MarkdownDescription: "`<template_id>:<build_id>`, which launches exactly the build that was applied."},
		},
	}
}

func (r *templateTagResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	var plan, prior templateTagModel
	if req.Plan.Raw.IsNull() || core.AppendFailed(diags, req.Plan.Get(ctx, &plan)) {
		return
	}
	if req.State.Raw.IsNull() {
		r.planCreate(ctx, plan, diags)
		return
	}
	if core.AppendFailed(diags, req.State.Get(ctx, &prior)) {
		return
	}
	if !plan.Template.Equal(prior.Template) && r.resolve(ctx, plan.Template, diags) != prior.TemplateID.ValueString() {
		// Never a replacement: `template` may only be unknown, and Terraform would delete the tag before a build that may fail.
		plan.ID, plan.TemplateID, plan.Reference = types.StringUnknown(), types.StringUnknown(), types.StringUnknown()
		diags.Append(resp.Plan.Set(ctx, &plan)...)
		r.planCreate(ctx, plan, diags)
		return
	}
	if core.IsKnown(plan.BuildID) {
		diags.Append(resp.Plan.SetAttribute(ctx, path.Root("reference"), e2b.Reference(prior.TemplateID.ValueString(), plan.BuildID.ValueString()))...)
	}
	if !plan.BuildID.Equal(prior.BuildID) {
		r.checkBuild(ctx, prior.TemplateID.ValueString(), plan.BuildID, diags)
	}
}

func (r *templateTagResource) planCreate(ctx context.Context, plan templateTagModel, diags *diag.Diagnostics) {
	templateID := r.resolve(ctx, plan.Template, diags)
	if templateID == "" || !core.IsKnown(plan.BuildID) {
		return
	}
	r.checkBuild(ctx, templateID, plan.BuildID, diags)
	if core.IsKnown(plan.Tag) {
		r.CheckAtPlan(r.API.CheckTagName(ctx, templateID, plan.Tag.ValueString()), diags)
	}
}

// resolve gives "" for a template that is not known yet, or that this apply may still make.
func (r *templateTagResource) resolve(ctx context.Context, template types.String, diags *diag.Diagnostics) string {
	if r.API == nil || !core.IsKnown(template) {
		return ""
	}
	id, err := r.API.OwnTemplateID(ctx, template.ValueString())
	if err != nil {
		diags.Append(core.ErrorDiagnostic("Cannot look up template "+template.String(), core.AtAttribute(path.Root("template"), err)))
	}
	return id
}

// checkBuild refuses a build that can never be tagged. One that is under way may be ready by the apply.
func (r *templateTagResource) checkBuild(ctx context.Context, templateID string, buildID types.String, diags *diag.Diagnostics) {
	if r.API == nil || !core.IsKnown(buildID) {
		return
	}
	template, err := r.API.TemplateWithBuild(ctx, templateID, buildID.ValueString())
	if build, found := template.Build(buildID.ValueString()); err == nil && (!found || build.Status == e2b.BuildFailed) {
		diags.Append(core.ErrorDiagnostic("Cannot tag this build", untaggable(templateID, buildID.ValueString())))
	}
}

func untaggable(templateID, buildID string) error {
	return core.AtAttribute(path.Root("build_id"), fmt.Errorf("template %s has no ready build %s: it is another template's, has failed or not finished, "+
		"or was lost with its last tag. Give the ID of a ready build", templateID, buildID))
}
