package sandboxes

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b/envd"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/network"
)

// sandboxUpdate carries out one in-place change. Each of its steps may be repeated.
type sandboxUpdate struct {
	api         *e2b.Client
	id          string
	prior, plan sandboxModel
	rules       network.Rules
	sendsEgress bool
	// configuredProxy has the write-only password.
	configuredProxy *e2b.EgressProxy
	// unconfirmed is egressUnconfirmed as it stands.
	unconfirmed bool
	// files is what the sandbox is known to hold.
	files   map[string]string
	changes *changeTimes
	// before is the sandbox as the update found it.
	before e2b.Sandbox
	// tries counts the calls of change.
	tries int
	// changedAt is zero unless the update changed something that changes keeps.
	changedAt time.Time
}

// Update keeps the old state when it fails, but for the files that it wrote, so that the next plan shows what is left.
func (r *sandboxResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	var config sandboxModel
	u := sandboxUpdate{api: r.API, unconfirmed: egressUnconfirmed.Get(ctx, req.Private), changes: changeTimesIn(ctx, req.Private)}
	diags.Append(req.Config.Get(ctx, &config)...)
	if core.AppendFailed(diags, append(req.Plan.Get(ctx, &u.plan), req.State.Get(ctx, &u.prior)...)) {
		return
	}
	ctx, cancel := sandboxTimeLimit.WithTimeout(ctx, u.plan.Timeouts.Update)
	defer cancel()

	// The rules are the plan's: Terraform does not apply ignore_changes to the configuration.
	u.id, u.rules = u.plan.ID.ValueString(), network.RulesOfBlock(ctx, u.plan.Network, diags)
	u.configuredProxy = network.RulesOfBlock(ctx, config.Network, diags).Proxy
	u.sendsEgress = u.unconfirmed || len(u.rules.EgressDifferences(network.RulesOfBlock(ctx, u.prior.Network, diags))) > 0 ||
		!proxyPasswordVersion(ctx, u.plan.Network, diags).Equal(proxyPasswordVersion(ctx, u.prior.Network, diags))

	u.files = map[string]string{}
	maps.Copy(u.files, core.StringMapOf(u.prior.Files))

	r.RemoveSpares(ctx, resp)
	sandbox, err := u.apply(ctx)
	if _, lost := errors.AsType[*e2b.LostError](err); lost {
		markLost(u.files, slices.AppendSeq(slices.Collect(maps.Keys(u.files)), maps.Keys(u.changes.Files)))
		u.unconfirmed = u.unconfirmed || u.sendsEgress
	}
	diags.Append(sandboxChanges.Set(ctx, resp.Private, u.changes)...)
	diags.Append(egressUnconfirmed.Set(ctx, resp.Private, u.unconfirmed)...)
	if err != nil {
		diags.Append(sandboxFailure("Cannot update sandbox "+u.id, err))
		if !maps.Equal(u.files, core.StringMapOf(u.prior.Files)) {
			diags.Append(resp.State.SetAttribute(ctx, path.Root("files"), u.files)...)
		}
		return
	}
	u.warnIfCapped(sandbox, diags)

	u.plan.sandboxRun = factsOf(sandbox.ListedSandbox).sandboxRun
	u.plan.State = core.ConfiguredOr(u.plan.DesiredState, u.plan.State)
	diags.Append(sandboxImported.Set(ctx, resp.Private, false)...)
	diags.Append(core.SaveState(ctx, &resp.State, resp.Identity, &u.plan)...)
}

func (u *sandboxUpdate) apply(ctx context.Context) (e2b.Sandbox, error) {
	defer u.api.Lock(u.id)()
	var err error
	if u.sendsEgress && u.rules.Proxy != nil {
		if u.rules.Proxy, err = u.proxyToSend(ctx); err != nil {
			return e2b.Sandbox{}, err
		}
	}
	if u.before, err = u.api.Sandbox(ctx, u.id); err != nil {
		return e2b.Sandbox{}, err
	}
	// The sandbox may have gone back since the plan, and a resume would hide that.
	markLost(u.files, u.changes.lostFiles(u.before))

	timeout := u.plan.TimeoutSeconds.ValueInt64()
	if u.plan.wants(e2b.Running) {
		if _, err := u.api.Resume(ctx, u.id, timeout); err != nil {
			return e2b.Sandbox{}, err
		}
	}
	if u.sendsEgress || !maps.Equal(core.StringMapOf(u.plan.Files), u.files) {
		if err := u.api.WhileRunning(ctx, u.id, timeout, func(connection e2b.Connection) error { return u.change(ctx, connection) }); err != nil {
			return e2b.Sandbox{}, err
		}
	}
	if u.changesTimeout() {
		// A paused sandbox has no timeout; it gets the new one when it resumes.
		if err := e2b.IgnoreNotFound(u.api.SetTimeout(ctx, u.id, timeout)); err != nil {
			return e2b.Sandbox{}, err
		}
	}

	sandbox, err := u.api.Sandbox(ctx, u.id)
	if err == nil && sandbox.SavedBefore(u.changedAt) {
		err = sandbox.SetBackError(nil)
	}
	if err == nil && u.plan.wants(e2b.Paused) && sandbox.State == e2b.Running {
		sandbox, err = u.pause(ctx)
	}
	if err == nil && u.sendsEgress {
		err = network.NotInForceError(u.rules.EgressDifferences(network.RulesOfSandbox(sandbox)))
	}
	return sandbox, err
}

// pause saves every change so far, whatever the clocks say.
func (u *sandboxUpdate) pause(ctx context.Context) (e2b.Sandbox, error) {
	if err := u.api.Pause(ctx, u.id); err != nil {
		return e2b.Sandbox{}, err
	}
	*u.changes = changeTimes{DateSkew: u.changes.DateSkew}
	return u.api.Sandbox(ctx, u.id)
}

func (u *sandboxUpdate) change(ctx context.Context, connection e2b.Connection) error {
	if u.tries++; u.tries > 1 {
		// The sandbox stopped during the first try, and may have been resumed from an older save.
		markLost(u.files, slices.Collect(maps.Keys(u.changes.Files)))
	}
	sendsProxy := u.sendsEgress && u.rules.Proxy != nil
	if sendsProxy || !maps.Equal(core.StringMapOf(u.plan.Files), u.files) {
		var err error
		if u.changedAt, err = u.api.MomentAfterSaves(ctx, u.before, u.changes.DateSkew); err != nil {
			return err
		}
	}
	if u.sendsEgress {
		if err := u.api.SetEgress(ctx, u.id, u.rules.EgressToSend(), u.rules.InternetAccess); err != nil {
			// Only rules that E2B finds invalid were certainly not stored by an earlier try.
			refused := errors.Is(err, e2b.ErrInvalidRequest) || errors.Is(err, e2b.ErrFeatureOff)
			u.unconfirmed = u.unconfirmed || !refused
			return err
		}
		u.unconfirmed, u.changes.Proxy = false, time.Time{}
	}
	if sendsProxy {
		u.changes.Proxy = u.changedAt
	}
	had := maps.Clone(u.files)
	err := syncFiles(ctx, envd.Of(u.api, connection), u.files, core.StringMapOf(u.plan.Files))
	u.changes.recordFiles(had, u.files, u.changedAt)
	return err
}

func (u *sandboxUpdate) changesTimeout() bool {
	return !u.plan.TimeoutSeconds.Equal(u.prior.TimeoutSeconds)
}

// warnIfCapped goes by E2B's own times: it cuts a timeout, without a word, to a whole number of hours after the start.
func (u *sandboxUpdate) warnIfCapped(sandbox e2b.Sandbox, diags *diag.Diagnostics) {
	if !u.changesTimeout() || sandbox.State != e2b.Running {
		return
	}
	wanted := time.Duration(u.plan.TimeoutSeconds.ValueInt64()) * time.Second
	lifetime := sandbox.EndAt.Sub(sandbox.StartedAt).Round(time.Millisecond)
	if lifetime%time.Hour != 0 || (time.Until(sandbox.EndAt)-wanted).Abs() < time.Minute {
		return
	}
	diags.AddAttributeWarning(path.Root("timeout_seconds"), "E2B capped the timeout", fmt.Sprintf(
		"The team's plan limits a sandbox to %.0f hours (%.0f seconds) of running at a time, so this one times out at %s. "+
			"A timeout_seconds above that limit also makes the next create or resume fail.",
		lifetime.Hours(), lifetime.Seconds(), core.Timestamp(sandbox.EndAt).ValueString()))
}
