package sandboxes

import (
	"context"
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/network"
)

// Read never resumes a sandbox or touches its timeout.
func (r *sandboxResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	core.Read(ctx, &r.ResourceBase, req, resp, func(state *sandboxModel) error {
		read, importing := r.API.Sandbox, state.Template.IsNull()
		if importing {
			read = r.API.SandboxWithMounts
		}
		sandbox, err := read(ctx, state.ID.ValueString())
		r.FindSpares(ctx, err, resp)
		if err != nil {
			return err
		}
		observeSetBack(ctx, state, sandbox, resp)
		state.observe(sandbox, r.API.Endpoints())
		if importing {
			state.adopt(ctx, sandbox, &resp.Diagnostics)
			resp.Diagnostics.Append(sandboxImported.Set(ctx, resp.Private, true)...)
		} else if !egressUnconfirmed.Get(ctx, req.Private) {
			warnOfUnprovenBlock(ctx, state, sandbox, &resp.Diagnostics)
			state.Network = network.Observe(ctx, state.Network, network.RulesOfSandbox(sandbox), false, &resp.Diagnostics)
		}
		if sandbox.EgressUnconfirmed && !importing {
			// An apply that was killed left no note in state.
			resp.Diagnostics.Append(egressUnconfirmed.Set(ctx, resp.Private, true)...)
		}
		return nil
	})
}

// warnOfUnprovenBlock explains drift in allow_internet_access that E2B's own reply does not show.
func warnOfUnprovenBlock(ctx context.Context, state *sandboxModel, sandbox e2b.Sandbox, diags *diag.Diagnostics) {
	if !network.RulesOfBlock(ctx, state.Network, diags).InternetAccess && !sandbox.HasInternetAccess() && !sandbox.BlocksInternet() {
		diags.AddWarning("The sandbox may have internet access",
			"E2B reports allow_internet_access = false for sandbox "+sandbox.ID+", but goes on reporting that after a network update has lifted the block. "+
				"Only a deny of "+e2b.AllTraffic+" proves the block, and this sandbox has none, so it is read as true. "+
				"An apply with allow_internet_access = false adds that deny in place.")
	}
}

// observeSetBack warns of a sandbox that went back to an older save, and shows as drift the changes that the save lacks.
func observeSetBack(ctx context.Context, state *sandboxModel, sandbox e2b.Sandbox, resp *resource.ReadResponse) {
	changes, files := changeTimesIn(ctx, resp.Private), map[string]string{}
	maps.Copy(files, core.StringMapOf(state.Files))
	markLost(files, changes.lostFiles(sandbox))
	filesDrifted := !maps.Equal(files, core.StringMapOf(state.Files))
	if filesDrifted {
		state.Files = core.StringMapOrNull(files)
	}
	if sandbox.SavedBefore(changes.Proxy) {
		resp.Diagnostics.Append(egressUnconfirmed.Set(ctx, resp.Private, true)...)
	}

	lastStart, _ := time.Parse(time.RFC3339, state.StartedAt.ValueString()) // Zero during an import.
	if filesDrifted || state.State.ValueString() == string(e2b.Running) && sandbox.SavedBefore(lastStart) {
		resp.Diagnostics.Append(core.AsWarning(core.ErrorDiagnostic("The sandbox went back to an older save", sandbox.SetBackError(nil)),
			"This happens when a pause fails, or when a sandbox that was once paused, snapshotted or forked times out with on_timeout = \"kill\"."))
	}
}

func changeTimesIn(ctx context.Context, private core.PrivateState) *changeTimes {
	if times := sandboxChanges.Get(ctx, private); times != nil {
		return times
	}
	return &changeTimes{}
}
