package templates

import (
	"context"
	"errors"
	"maps"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/builder"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

// templateTimeLimit is E2B's own limit on a build.
const templateTimeLimit = core.DefaultTimeout(time.Hour)

var (
	_ core.Resource                       = (*templateResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*templateResource)(nil)
	_ resource.ResourceWithValidateConfig = (*templateResource)(nil)
)

type templateResource struct{ core.ResourceBase }

func NewResource() resource.Resource { return &templateResource{core.NewResourceBase("e2b_template")} }

func (r *templateResource) builder() builder.Builder { return builder.Builder{API: r.API} }

// releaser is builder for the calls that may run verify, whose warnings go to diags.
func (r *templateResource) releaser(diags *diag.Diagnostics) builder.Builder {
	return builder.Builder{API: r.API, OnSpares: func(spares e2b.Spares) { core.ReportSpares(spares, diags) }}
}

// Create saves no state when it fails: a tainted template would be destroyed with a build that may be fine.
func (r *templateResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan templateModel
	if core.AppendFailed(&resp.Diagnostics, req.Plan.Get(ctx, &plan)) {
		return
	}
	ctx, cancel := templateTimeLimit.WithTimeout(tflog.SetField(ctx, "template", plan.Name.ValueString()), plan.Timeouts.Create)
	defer cancel()

	job, ok := plan.job(ctx, req.Config, &resp.Diagnostics)
	if !ok {
		return
	}
	// A second resource of this name must find it taken, and a Delete must wait to learn whether this create took its template over.
	defer r.API.Lock(job.Name)()
	outcome, err := r.releaser(&resp.Diagnostics).Create(ctx, job, plan.release(templateModel{}))
	if err != nil {
		resp.Diagnostics.Append(templateFailure("Cannot create template "+plan.Name.String(), err))
		return
	}
	r.CreatedTemplates.Store(outcome.Template.ID, true)
	resp.Diagnostics.Append(plan.record(outcome)...)
	resp.Diagnostics.Append(core.SaveState(ctx, &resp.State, resp.Identity, &plan)...)
}

// Update keeps the old state when it fails, so that the next plan still shows the change.
func (r *templateResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var plan, prior templateModel
	if core.AppendFailed(&resp.Diagnostics, append(req.Plan.Get(ctx, &plan), req.State.Get(ctx, &prior)...)) {
		return
	}
	ctx, cancel := templateTimeLimit.WithTimeout(tflog.SetField(ctx, "template", plan.Name.ValueString()), plan.Timeouts.Update)
	defer cancel()

	var outcome builder.Outcome
	var err error
	if id := plan.ID.ValueString(); plan.BuildID.IsUnknown() {
		job, ok := plan.job(ctx, req.Config, &resp.Diagnostics)
		if !ok {
			return
		}
		job.SkipCache = !maps.Equal(job.Content.Triggers, core.StringMapOf(prior.RebuildTriggers))
		outcome, err = r.releaser(&resp.Diagnostics).Rebuild(ctx, id, job, plan.release(prior))
	} else {
		outcome, err = r.releaser(&resp.Diagnostics).Release(ctx, e2b.BuildRef{TemplateID: id, BuildID: plan.BuildID.ValueString()}, plan.release(prior))
	}
	if err != nil {
		resp.Diagnostics.Append(templateFailure("Cannot update template "+plan.Name.String(), err))
		return
	}
	resp.Diagnostics.Append(plan.record(outcome)...)
	resp.Diagnostics.Append(core.SaveState(ctx, &resp.State, resp.Identity, &plan)...)
}

func (r *templateResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state templateModel
	if core.AppendFailed(&resp.Diagnostics, req.State.Get(ctx, &state)) || !r.Connected(&resp.Diagnostics) {
		return
	}
	defer r.API.Lock(state.Name.ValueString())()
	if _, takenOver := r.CreatedTemplates.Load(state.ID.ValueString()); takenOver {
		resp.Diagnostics.AddWarning("The template was kept for its replacement",
			"Template "+state.Name.String()+" was still marked as unfinished, so its replacement took it over. It was not deleted.")
		return
	}
	ctx, cancel := templateTimeLimit.WithTimeout(ctx, state.Timeouts.Delete)
	defer cancel()

	switch err := r.API.DeleteTemplate(ctx, state.ID.ValueString()); {
	case errors.Is(err, e2b.ErrTemplateInUse):
		resp.Diagnostics.Append(r.InUseDiagnostic(ctx, state.ID.ValueString(), err))
	case err != nil:
		resp.Diagnostics.Append(core.ErrorDiagnostic("Cannot delete template "+state.Name.String(), err))
	}
}

// job reads the files again, and refuses them unless they are what was planned.
func (m templateModel) job(ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) (builder.Job, bool) {
	content, err := m.content(ctx, diags)
	if err == nil && content.Hash() != m.ContentHash.ValueString() {
		err = errChangedSincePlan
	}
	job := builder.Job{Name: m.Name.ValueString(), Content: content}
	if err == nil {
		// Write-only values are in the configuration alone.
		var block types.Object
		diags.Append(config.GetAttribute(ctx, path.Root("registry_auth"), &block)...)
		job.Registry, err = core.BlockOf[registryAuthModel](ctx, block, diags).credentials()
	}
	if err != nil {
		diags.Append(templateFailure("Cannot prepare the build", err))
	}
	return job, !diags.HasError()
}

// record fills in what the plan left unknown.
func (m *templateModel) record(outcome builder.Outcome) (warnings diag.Diagnostics) {
	if m.ID.IsUnknown() {
		m.ID = types.StringValue(outcome.Template.ID)
		m.FullName = core.StringOrNull(outcome.Template.FullName(m.Name.ValueString()))
	}
	if m.BuildID.IsUnknown() {
		m.buildOutputs = outputsOf(outcome.Template.ID, outcome.Build)
		if !m.MinFreeDiskMB.IsNull() && outcome.Template.BuildCount == nil {
			warnings.AddAttributeWarning(path.Root("min_free_disk_mb"), "This server ignores min_free_disk_mb",
				"It is of the older, self-hosted generation, so the build has the team's default disk.")
		}
	}
	if len(outcome.KeptTags) > 0 {
		warnings.AddAttributeWarning(path.Root("tags"), "Tags left in place",
			"The newest build of each of these is unfinished or failed, so it may still launch an older one, which deleting it would lose: "+
				strings.Join(outcome.KeptTags, ", ")+". They are no longer managed here.")
	}
	if outcome.CleanupErr != nil {
		warnings.Append(core.AsWarning(core.ErrorDiagnostic("Could not remove the provider's spare tags", outcome.CleanupErr),
			"The template is built and tagged. Its next update removes them."))
	}
	return warnings
}
