package sandboxes

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b/envd"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/network"
	"github.com/e2b-tf/terraform-provider-e2b/internal/redact"
	"github.com/e2b-tf/terraform-provider-e2b/internal/shell"
)

// Create leaves a sandbox that is as configured, or none. One that cannot even be killed is saved, as tainted.
func (r *sandboxResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan, config sandboxModel
	if core.AppendFailed(&resp.Diagnostics, append(req.Plan.Get(ctx, &plan), req.Config.Get(ctx, &config)...)) {
		return
	}
	ctx, cancel := sandboxTimeLimit.WithTimeout(ctx, plan.Timeouts.Create)
	defer cancel()

	var changes changeTimes
	spares, err := r.start(ctx, &plan, config, network.RulesOfBlock(ctx, config.Network, &resp.Diagnostics), &changes)
	if err != nil {
		resp.Diagnostics.Append(sandboxFailure("Cannot start a sandbox from "+plan.Template.String(), err))
		if id := plan.ID.ValueString(); id == "" || r.API.Discard(ctx, id) == nil {
			core.ReportSpares(r.API.AwaitSpares(ctx, spares), &resp.Diagnostics)
			return
		}
	}
	core.RememberSpares(ctx, spares, resp)
	resp.Diagnostics.Append(sandboxChanges.Set(ctx, resp.Private, &changes)...)
	plan.State = core.ConfiguredOr(plan.DesiredState, plan.State)
	resp.Diagnostics.Append(core.SaveState(ctx, &resp.State, resp.Identity, &plan)...)
}

// start fills the plan in from the new sandbox. When it fails, an ID that is not empty names one that exists.
func (r *sandboxResource) start(ctx context.Context, plan *sandboxModel, config sandboxModel, rules network.Rules, changes *changeTimes) (e2b.Spares, error) {
	created, err := r.API.CreateSandbox(ctx, plan.spec(config, rules))
	connection := created.Connection
	sandbox := e2b.Sandbox{ListedSandbox: e2b.ListedSandbox{ID: connection.SandboxID}}
	if err == nil {
		err = r.prepare(ctx, connection, config, rules, &sandbox, changes)
	}
	// A sandbox that was paused at once no longer reports its domain.
	sandbox.Domain = cmp.Or(sandbox.Domain, connection.Domain)
	plan.observe(sandbox, r.API.Endpoints())
	plan.TrafficAccessToken = core.StringOrNull(connection.TrafficAccessToken)
	return created.Spares, err
}

// prepare takes a new sandbox to its configuration, keeping in latest the last read of it.
func (r *sandboxResource) prepare(ctx context.Context, connection e2b.Connection, config sandboxModel, rules network.Rules, latest *e2b.Sandbox, changes *changeTimes) error {
	read := func() error {
		ctx, cancel := e2b.WithGracePeriod(ctx)
		defer cancel()
		sandbox, err := r.API.Sandbox(ctx, connection.SandboxID)
		if err == nil {
			*latest = sandbox
		}
		return err
	}
	if err := read(); err != nil {
		return err
	}
	changes.DateSkew = new(r.API.DateSkew(latest.StartedAt))
	seen := network.RulesOfSandbox(*latest)
	if err := network.NotInForceError(append(rules.EgressDifferences(seen), rules.IngressDifferences(seen)...)); err != nil {
		return err
	}

	needsSetUp := len(core.StringMapOf(config.Files))+len(core.StringsOf(config.SetupCommands)) > 0
	if needsSetUp {
		if err := r.setUp(ctx, connection, config); err != nil {
			return err
		}
	}
	if config.wants(e2b.Paused) {
		if err := r.API.Pause(ctx, connection.SandboxID); err != nil {
			return err
		}
	} else if !needsSetUp {
		return nil
	}
	return read()
}

// setUp keeps the sandbox alive while it works, so that timeout_seconds counts from when it is ready.
func (r *sandboxResource) setUp(ctx context.Context, connection e2b.Connection, config sandboxModel) error {
	timeout := core.Int64Or(config.TimeoutSeconds, defaultTimeoutSeconds)
	stop := r.API.KeepAlive(ctx, connection.SandboxID, timeout)
	defer stop()

	agent := envd.Of(r.API, connection)
	if err := syncFiles(ctx, agent, map[string]string{}, core.StringMapOf(config.Files)); err != nil {
		return err
	}
	for i, script := range core.StringsOf(config.SetupCommands) {
		err := agent.Run(ctx, envd.Command{
			Script: shell.WithPath(config.environment(), script), Secrets: slices.AppendSeq(redact.LikelySecrets(config.environment()), maps.Values(core.StringMapOf(config.SecretEnv))),
			OnLine: func(line string) { tflog.Info(ctx, line, map[string]any{"setup_command": i + 1}) },
		})
		if err != nil {
			return core.AtAttribute(path.Root("setup_commands").AtListIndex(i), fmt.Errorf("setup command %d: %w", i+1, err))
		}
	}
	return r.API.SetTimeout(ctx, connection.SandboxID, timeout)
}

// syncFiles deletes the files that were dropped and writes those that differ, keeping has up to date as it goes.
func syncFiles(ctx context.Context, agent envd.Agent, has, wanted map[string]string) error {
	isDropped := func(name, _ string) bool { _, kept := wanted[name]; return !kept }
	dropped := slices.DeleteFunc(slices.Sorted(maps.Keys(has)), func(name string) bool { return !isDropped(name, "") })
	if err := agent.RemoveFiles(ctx, dropped); err != nil {
		return core.AtAttribute(path.Root("files"), fmt.Errorf("deleting %s: %w", core.JoinFirst(dropped, 5), err))
	}
	maps.DeleteFunc(has, isDropped)

	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if old, exists := has[name]; exists && old == wanted[name] {
			continue
		}
		if err := agent.WriteFile(ctx, name, wanted[name]); err != nil {
			if !envd.WasRefused(err) { // it may have happened, so the next plan must write or delete the file
				has[name] = unknownText
			}
			return core.AtAttribute(path.Root("files").AtMapKey(name), fmt.Errorf("writing %s: %w", name, err))
		}
		has[name] = wanted[name]
	}
	return nil
}
