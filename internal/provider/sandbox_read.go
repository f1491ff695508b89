package provider

import (
	"context"
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// Read never resumes a sandbox or touches its timeout.
func (r *sandboxResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	refresh(ctx, &r.resourceBase, req, resp, func(state *sandboxModel) error {
		read, importing := r.api.Sandbox, state.Template.IsNull()
		if importing {
			read = r.api.SandboxWithMounts
		}
		sandbox, err := read(ctx, state.ID.ValueString())
		r.findSpares(ctx, err, resp)
		if err != nil {
			return err
		}
		observeSetBack(ctx, state, sandbox, resp)
		state.observe(sandbox, r.api.Endpoints())
		if importing {
			state.adopt(ctx, sandbox, &resp.Diagnostics)
			resp.Diagnostics.Append(sandboxImported.set(ctx, resp.Private, true)...)
		} else if !egressUnconfirmed.get(ctx, req.Private) {
			warnOfUnprovenBlock(ctx, state, sandbox, &resp.Diagnostics)
			state.Network = observeNetwork(ctx, state.Network, rulesOf(sandbox), false, &resp.Diagnostics)
		}
		if sandbox.EgressUnconfirmed && !importing {
			// An apply that was killed left no note in state.
			resp.Diagnostics.Append(egressUnconfirmed.set(ctx, resp.Private, true)...)
		}
		return nil
	})
}

// warnOfUnprovenBlock explains drift in allow_internet_access that E2B's own reply does not show.
func warnOfUnprovenBlock(ctx context.Context, state *sandboxModel, sandbox e2b.Sandbox, diags *diag.Diagnostics) {
	if !wantedRules(ctx, state.Network, diags).InternetAccess && !sandbox.HasInternetAccess() && !sandbox.BlocksInternet() {
		diags.AddWarning("The sandbox may have internet access",
			"E2B reports allow_internet_access = false for sandbox "+sandbox.ID+", but goes on reporting that after a network update has lifted the block. "+
				"Only a deny of "+e2b.AllTraffic+" proves the block, and this sandbox has none, so it is read as true. "+
				"An apply with allow_internet_access = false adds that deny in place.")
	}
}

// observeSetBack warns of a sandbox that went back to an older save, and shows as drift the changes that the save lacks.
func observeSetBack(ctx context.Context, state *sandboxModel, sandbox e2b.Sandbox, resp *resource.ReadResponse) {
	changes, files := changeTimesIn(ctx, resp.Private), map[string]string{}
	maps.Copy(files, stringMapOf(state.Files))
	markLost(files, changes.lostFiles(sandbox))
	filesDrifted := !maps.Equal(files, stringMapOf(state.Files))
	if filesDrifted {
		state.Files = stringMapOrNull(files)
	}
	if sandbox.SavedBefore(changes.Proxy) {
		resp.Diagnostics.Append(egressUnconfirmed.set(ctx, resp.Private, true)...)
	}

	lastStart, _ := time.Parse(time.RFC3339, state.StartedAt.ValueString()) // Zero during an import.
	if filesDrifted || state.State.ValueString() == string(e2b.Running) && sandbox.SavedBefore(lastStart) {
		resp.Diagnostics.Append(asWarning(failure("The sandbox went back to an older save", sandbox.SetBackError(nil)),
			"This happens when a pause fails, or when a sandbox that was once paused, snapshotted or forked times out with on_timeout = \"kill\"."))
	}
}

func changeTimesIn(ctx context.Context, private privateState) *changeTimes {
	if times := sandboxChanges.get(ctx, private); times != nil {
		return times
	}
	return &changeTimes{}
}
