package sandboxes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/network"
)

// ModifyPlan replaces a sandbox only for a change in meaning: null and empty are the same to E2B.
func (r *sandboxResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() || req.State.Raw.IsNull() {
		return
	}
	diags := &resp.Diagnostics
	var plan, prior sandboxModel
	if core.AppendFailed(diags, append(req.Plan.Get(ctx, &plan), req.State.Get(ctx, &prior)...)) {
		return
	}

	replacing := core.DifferingNames(map[string]bool{
		"on_timeout":    plan.OnTimeout.Equal(prior.OnTimeout),
		"auto_resume":   plan.AutoResume.Equal(prior.AutoResume),
		"metadata":      core.SameEntries(ctx, plan.Metadata, prior.Metadata),
		"volume_mounts": core.SameEntries(ctx, plan.VolumeMounts, prior.VolumeMounts),
	})
	unreadable := core.DifferingNames(map[string]bool{
		"template":       plan.Template.Equal(prior.Template),
		"env":            core.SameEntries(ctx, plan.Env, prior.Env),
		"env_wo_version": plan.EnvVersion.Equal(prior.EnvVersion),
		"setup_commands": core.FullyKnown(ctx, plan.SetupCommands) && slices.Equal(core.StringsOf(plan.SetupCommands), core.StringsOf(prior.SetupCommands)),
	})
	adopting := sandboxImported.Get(ctx, req.Private)
	if adopting {
		var err error
		if adopting, err = r.namesItsTemplate(ctx, plan.Template, prior); err != nil {
			diags.Append(core.ErrorDiagnostic("Cannot compare the imported sandbox's template", core.AtAttribute(path.Root("template"), err)))
		}
	}
	if !adopting {
		replacing = append(replacing, unreadable...)
	}
	for _, argument := range replacing {
		resp.RequiresReplace.Append(path.Root(argument))
	}
	for _, argument := range ingressChanges(ctx, plan, prior, diags) {
		resp.RequiresReplace.Append(path.Root("network").AtName(argument))
	}
	if adopting && len(unreadable) > 0 && len(resp.RequiresReplace) == 0 {
		diags.AddWarning("Recorded without a check", fmt.Sprintf(
			"E2B cannot return these for an imported sandbox, so this apply records them and does not act on them: %s. "+
				"If the sandbox was not started that way, apply with -replace.", strings.Join(unreadable, ", ")))
		if plan.Template.IsUnknown() {
			diags.AddAttributeWarning(path.Root("template"), "The imported sandbox keeps its build",
				"template is not known until the apply, and may name a new build. The sandbox keeps the build that it was started from; "+
					"to start it from the new one, apply with -replace. If template turns out to name another template, "+
					"the apply stops and leaves the sandbox alone, and the next plan replaces it.")
		}
	}

	unconfirmed := egressUnconfirmed.Get(ctx, req.Private)
	if unconfirmed && plan.Network.Equal(prior.Network) && len(resp.RequiresReplace) == 0 {
		diags.AddAttributeWarning(path.Root("network"), "This apply sends the network again",
			"The last change to it failed or was lost, so E2B may show rules that are not in force. The apply sends the rules that state has, "+
				"also under ignore_changes, and they replace any that someone else has set since.")
	}
	misplaced := !plan.DesiredState.IsNull() && !plan.DesiredState.Equal(prior.State)
	hasSpare := core.PlanSpareRemoval(ctx, req, diags)
	if misplaced || hasSpare || unconfirmed || plan.State.IsUnknown() {
		plan.sandboxRun = sandboxRun{core.ConfiguredOr(plan.DesiredState, types.StringUnknown()), types.StringUnknown(), types.StringUnknown()}
		diags.Append(resp.Plan.Set(ctx, &plan)...)
	}
}

// namesItsTemplate compares as much as E2B returns of an imported sandbox's template: its ID and its name.
// An unknown reference passes, since Terraform plans again once it is known and stops if that takes a replacement.
func (r *sandboxResource) namesItsTemplate(ctx context.Context, reference types.String, imported sandboxModel) (bool, error) {
	name := e2b.ParseTemplateRef(strings.ToLower(reference.ValueString())).Template
	if reference.IsUnknown() || name == imported.TemplateID.ValueString() || r.API == nil {
		return true, nil
	}
	id, err := r.API.OwnTemplateID(ctx, name)
	if id != "" || err != nil && !errors.Is(err, e2b.ErrWrongNamespace) {
		return id == imported.TemplateID.ValueString(), err
	}
	// Another team's name does not resolve.
	sandbox, err := r.API.Sandbox(ctx, imported.ID.ValueString())
	return sandbox.Alias == e2b.ParseTemplateRef(name).Name, err
}

// ingressChanges names the network arguments whose change takes a new sandbox.
func ingressChanges(ctx context.Context, plan, prior sandboxModel, diags *diag.Diagnostics) []string {
	wanted, has := network.RulesOfBlock(ctx, plan.Network, diags), network.RulesOfBlock(ctx, prior.Network, diags)
	if has.AllowPublicTraffic == nil {
		// The team's default applied, and only a private sandbox has a traffic token.
		has.AllowPublicTraffic = new(prior.TrafficAccessToken.IsNull())
	} else if wanted.AllowPublicTraffic == nil {
		wanted.AllowPublicTraffic = new(true)
	}
	changes := wanted.IngressDifferences(has)

	m := core.BlockOf[network.Model](ctx, plan.Network, diags)
	for argument, value := range map[string]attr.Value{
		"allow_public_traffic": m.AllowPublicTraffic, "mask_request_host": m.MaskRequestHost, "https_ports": m.HTTPSPorts,
	} {
		if plan.Network.IsUnknown() || !core.FullyKnown(ctx, value) {
			changes = append(changes, argument)
		}
	}
	return changes
}
