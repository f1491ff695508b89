package templates

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

var (
	_ core.Resource                   = (*templateTagResource)(nil)
	_ resource.ResourceWithModifyPlan = (*templateTagResource)(nil)
)

type templateTagModel struct {
	ID           types.String `tfsdk:"id"`
	Template     types.String `tfsdk:"template"`
	TemplateID   types.String `tfsdk:"template_id"`
	Tag          types.String `tfsdk:"tag"`
	BuildID      types.String `tfsdk:"build_id"`
	ForceDestroy types.Bool   `tfsdk:"force_destroy"`
	// Reference is not refreshed, so it remembers the build that was applied.
	Reference types.String `tfsdk:"reference"`
}

func (m *templateTagModel) record(templateID string) {
	m.ID, m.TemplateID = types.StringValue(e2b.Reference(templateID, m.Tag.ValueString())), types.StringValue(templateID)
	m.Reference = types.StringValue(e2b.Reference(templateID, m.BuildID.ValueString()))
}

// explain words E2B's 404 for a build that cannot be tagged.
func (m templateTagModel) explain(err error) error {
	if errors.Is(err, e2b.ErrNotFound) {
		return untaggable(m.TemplateID.ValueString(), m.BuildID.ValueString())
	}
	return err
}

type templateTagResource struct{ core.ResourceBase }

func NewTagResource() resource.Resource {
	return &templateTagResource{core.NewResourceBase("e2b_template_tag")}
}

// Metadata lets the identity follow the tag to another template.
func (r *templateTagResource) Metadata(ctx context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	r.ResourceBase.Metadata(ctx, req, resp)
	resp.ResourceBehavior.MutableIdentity = true
}

func (r *templateTagResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	core.Create(ctx, &r.ResourceBase, req, resp, func(plan *templateTagModel) error {
		if err := r.locate(ctx, plan); err != nil {
			return err
		}
		return r.create(ctx, *plan)
	})
}

// locate fills in what follows from the template's ID.
func (r *templateTagResource) locate(ctx context.Context, plan *templateTagModel) (err error) {
	templateID := plan.TemplateID.ValueString()
	if plan.TemplateID.IsUnknown() {
		templateID, err = r.API.ResolveTemplate(ctx, plan.Template.ValueString())
	}
	plan.record(templateID)
	return core.AtAttribute(path.Root("template"), err)
}

func (r *templateTagResource) create(ctx context.Context, plan templateTagModel) error {
	build := e2b.BuildRef{TemplateID: plan.TemplateID.ValueString(), BuildID: plan.BuildID.ValueString()}
	return plan.explain(r.API.CreateTag(ctx, build, plan.Tag.ValueString()))
}

func (r *templateTagResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	core.Read(ctx, &r.ResourceBase, req, resp, func(state *templateTagModel) error {
		templateID, tag, err := splitTagID(state.ID.ValueString())
		if err != nil {
			return err
		}
		tags, err := r.API.Tags(ctx, templateID)
		if err != nil {
			return err
		}
		if tags[tag] == "" {
			return e2b.ErrNotFound
		}
		state.BuildID = types.StringValue(tags[tag])
		if importing := state.Tag.IsNull(); importing {
			state.Template, state.Tag = core.ConfiguredOr(state.Template, types.StringValue(templateID)), types.StringValue(tag)
			state.ForceDestroy = types.BoolValue(false)
			state.record(templateID)
		}
		return nil
	})
}

func (r *templateTagResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	core.Update(ctx, &r.ResourceBase, req, resp, func(plan *templateTagModel, prior templateTagModel) error {
		if err := r.locate(ctx, plan); err != nil || plan.ID.Equal(prior.ID) && plan.BuildID.Equal(prior.BuildID) {
			return err
		}
		if !plan.ID.Equal(prior.ID) {
			return r.rehome(ctx, *plan, prior, &resp.Diagnostics)
		}
		// An interrupt must not make our own move look like someone else's.
		ctx, cancel := e2b.WithGracePeriod(ctx)
		defer cancel()
		return plan.explain(r.API.AssignTags(ctx, plan.TemplateID.ValueString(), plan.BuildID.ValueString(), []string{plan.Tag.ValueString()}))
	})
}

// rehome takes the tag to another template. Once it is there, state must follow whatever becomes of the old one.
func (r *templateTagResource) rehome(ctx context.Context, plan, prior templateTagModel, diags *diag.Diagnostics) error {
	if err := r.create(ctx, plan); err != nil {
		return err
	}
	ctx, cancel := e2b.WithGracePeriod(ctx)
	defer cancel()
	if err := e2b.IgnoreNotFound(r.untag(ctx, prior, diags)); err != nil {
		diags.Append(core.AsWarning(core.ErrorDiagnostic("Tag left in place", err), prior.ID.ValueString()+" is no longer managed here."))
	}
	return nil
}

func (r *templateTagResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	core.Delete(ctx, &r.ResourceBase, req, resp, func(state templateTagModel) error {
		return e2b.IgnoreNotFound(r.untag(ctx, state, &resp.Diagnostics))
	})
}

func (r *templateTagResource) untag(ctx context.Context, state templateTagModel, diags *diag.Diagnostics) error {
	templateID, tag := state.TemplateID.ValueString(), state.Tag.ValueString()
	warnLeft := func(why string) {
		diags.AddWarning("Tag left in place", fmt.Sprintf("%s %s. It is no longer managed here.", state.ID.ValueString(), why))
	}
	defer r.API.Lock(templateID)()
	tags, err := r.API.Tags(ctx, templateID)
	buildID := tags[tag]
	delete(tags, tag)
	switch {
	case err != nil || buildID == "":
		return err
	case tag == e2b.DefaultTag:
		warnLeft("still launches build " + buildID + ", since E2B cannot delete the default tag")
		return nil
	case state.ForceDestroy.ValueBool():
	case e2b.Reference(templateID, buildID) != state.Reference.ValueString():
		warnLeft("was moved to build " + buildID + " by someone else, who may rely on it")
		return nil
	case !slices.Contains(slices.Collect(maps.Values(tags)), buildID):
		return fmt.Errorf("%q is the only tag of build %s, and E2B can never launch or tag a build that has lost its last one.\n\n"+
			"Nothing was deleted. Give the build another tag, or apply force_destroy = true, and destroy again", tag, buildID)
	}
	return r.API.DeleteTags(ctx, templateID, []string{tag})
}

// ImportState keeps the template as it is written, which is likely how the configuration has it.
func (r *templateTagResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	r.ImportResolved(ctx, req, resp, func(reference string) (string, error) {
		template, tag, err := splitTagID(reference)
		if err != nil {
			return "", err
		}
		resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("template"), template)...)
		templateID, err := r.API.ResolveTemplate(ctx, template)
		return e2b.Reference(templateID, tag), err
	})
}

func splitTagID(id string) (template, tag string, err error) {
	ref := e2b.ParseTemplateRef(id)
	if ref.Template == "" || ref.Tag == "" {
		return "", "", fmt.Errorf(`%q is not of the form template:tag, such as "analyst:prod"`, id)
	}
	return ref.Template, ref.Tag, nil
}
