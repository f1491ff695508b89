package team

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/cli"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/fleet"
	"github.com/e2b-tf/terraform-provider-e2b/internal/policy"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/network"
)

// teamSettingsID is fixed: the credentials pick the team, and an API key does not reveal its ID.
const teamSettingsID = "team"

const fleetMemory core.PrivateKey[*fleet.Memory] = "failed_repairs"

var (
	_ core.Resource                       = (*teamSettingsResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*teamSettingsResource)(nil)
	_ resource.ResourceWithValidateConfig = (*teamSettingsResource)(nil)
)

type teamSettingsResource struct{ core.ResourceBase }

func NewSettingsResource() resource.Resource {
	return &teamSettingsResource{core.NewResourceBase("e2b_team_settings")}
}

func (*teamSettingsResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var policies types.List
	at := path.Root("sandbox_policy")
	if core.AppendFailed(&resp.Diagnostics, req.Config.GetAttribute(ctx, at, &policies)) {
		return
	}
	specs := specsOf(ctx, policies, &resp.Diagnostics)
	for i := range specs {
		network.AddProblems(at.AtListIndex(i), policy.Validate(specs, i), &resp.Diagnostics)
	}
}

// ModifyPlan goes by what the refresh recorded, never by a look of its own:
// Terraform plans again during the apply, and must get the same plan from a fleet that has changed.
func (r *teamSettingsResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	var plan, prior teamSettingsModel
	if req.Plan.Raw.IsNull() || core.AppendFailed(diags, req.Plan.Get(ctx, &plan)) {
		return
	}
	if !req.State.Raw.IsNull() && core.AppendFailed(diags, req.State.Get(ctx, &prior)) {
		return
	}
	changesPolicies, changesMaxima := !plan.Policies.Equal(prior.Policies), !plan.hasMaximaOf(prior)
	if !req.State.Raw.IsNull() && !changesPolicies && !changesMaxima && prior.RepairableCount.ValueInt64() == 0 {
		resp.Plan.Raw = req.State.Raw
		return
	}
	plan.ID, plan.sdkOptionsModel = types.StringValue(teamSettingsID), sdkOptionsOf(ctx, plan.Policies, diags)
	plan.forgetFindings()
	diags.Append(resp.Plan.Set(ctx, &plan)...)

	var newPolicies []policy.Policy
	if changesPolicies && core.FullyKnown(ctx, plan.Policies) {
		newPolicies = policy.Policies(specsOf(ctx, plan.Policies, diags))
	}
	if r.API != nil && (len(newPolicies) > 0 || changesMaxima) {
		if report := r.preview(ctx, newPolicies, fleetMemoryIn(ctx, req.Private), diags); changesMaxima {
			plan.warnOfMaxima(report, diags)
		}
	}
}

// preview shows what new policies would do, since the refresh knew only the old ones.
func (r *teamSettingsResource) preview(ctx context.Context, policies []policy.Policy, memory fleet.Memory, diags *diag.Diagnostics) fleet.Report {
	report, err := fleet.Audit(ctx, r.API, policies, memory)
	if err != nil {
		diags.Append(core.AsWarning(core.ErrorDiagnostic("Cannot preview the new settings", err), "The apply checks the sandboxes again."))
		return fleet.Report{}
	}
	warnOfViolations("Before this apply, sandboxes break the planned policy %q", report, diags)
	warnOfUnknownTemplates(report, diags)
	warnOfSharedMarkers(report, diags)
	return report
}

func (r *teamSettingsResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	core.Read(ctx, &r.ResourceBase, req, resp, func(state *teamSettingsModel) error {
		if id := state.ID.ValueString(); id != teamSettingsID {
			return fmt.Errorf("there are no settings with the ID %q. Import %q, which stands for the team of the provider's credentials", id, teamSettingsID)
		}
		if state.Policies.IsNull() { // An import has none, since E2B stores none.
			state.Policies = types.ListValueMust(state.Policies.ElementType(ctx), nil)
		}
		// A destroy needs the findings only for checkFirstRefresh, and a failing list must not block it.
		destroying := cli.IsDestroying()
		if destroying && core.RecordedTeam.Get(ctx, req.Private) != (core.TeamRecord{}) {
			return nil
		}
		if _, err := r.sweep(ctx, fleet.Audit, state, resp.Private, &resp.Diagnostics); !destroying {
			return err
		}
		return nil
	})
}

// Create reports failed repairs as a warning, since an error would taint the resource.
// A sandbox that a pause lost or set back is an error all the same: no later apply can make up for it.
func (r *teamSettingsResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	failures := r.enforce(ctx, req.Plan, &resp.State, resp.Identity, resp.Private, &resp.Diagnostics)
	switch {
	case slices.ContainsFunc(failures, fleet.Failure.LostWork):
		resp.Diagnostics.Append(repairFailure(failures))
	case len(failures) > 0:
		resp.Diagnostics.Append(core.AsWarning(repairFailure(failures), "The policy is saved, and the next apply tries again."))
	}
}

func (r *teamSettingsResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	if failures := r.enforce(ctx, req.Plan, &resp.State, resp.Identity, resp.Private, &resp.Diagnostics); len(failures) > 0 {
		resp.Diagnostics.Append(repairFailure(failures))
	}
}

// Delete has nothing to do: E2B stores no policy, and repaired sandboxes stay as they are.
func (*teamSettingsResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {
}

// enforce saves the policy even when some repairs fail, and returns those failures.
func (r *teamSettingsResource) enforce(ctx context.Context, plan tfsdk.Plan, state *tfsdk.State, identity *tfsdk.ResourceIdentity, private core.PrivateState, diags *diag.Diagnostics) []fleet.Failure {
	var m teamSettingsModel
	if !r.Connected(diags) || core.AppendFailed(diags, plan.Get(ctx, &m)) {
		return nil
	}
	failures, err := r.sweep(ctx, fleet.Enforce, &m, private, diags)
	if err != nil {
		diags.Append(core.ErrorDiagnostic("Cannot check the team's sandboxes", err))
		return nil
	}
	diags.Append(core.SaveState(ctx, state, identity, &m)...)
	return failures
}

// sweeper is fleet.Audit or fleet.Enforce.
type sweeper func(context.Context, *e2b.Client, []policy.Policy, fleet.Memory) (fleet.Report, error)

// sweep fills in all of the model that is computed, and warns of what it found.
func (r *teamSettingsResource) sweep(ctx context.Context, run sweeper, m *teamSettingsModel, private core.PrivateState, diags *diag.Diagnostics) (failedRepairs []fleet.Failure, err error) {
	report, err := run(ctx, r.API, policy.Policies(specsOf(ctx, m.Policies, diags)), fleetMemoryIn(ctx, private))
	if err != nil {
		return nil, err
	}
	diags.Append(fleetMemory.Set(ctx, private, &report.Memory)...)
	m.sdkOptionsModel, m.fleetModel, m.teamStatusModel = sdkOptionsOf(ctx, m.Policies, diags), fleetModelOf(ctx, report, diags), readTeamStatus(ctx, r.API, diags)

	warnOfViolations("Sandboxes break the policy %q", report, diags)
	warnOfUnknownTemplates(report, diags)
	warnOfSharedMarkers(report, diags)
	m.warnOfMaxima(report, diags)
	return report.Failures, nil
}

func fleetMemoryIn(ctx context.Context, private core.PrivateState) fleet.Memory {
	if memory := fleetMemory.Get(ctx, private); memory != nil {
		return *memory
	}
	return nil
}
