package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/policy"
)

// visit is a sweep's dealings with one sandbox.
type visit struct {
	sweep    *sweep
	policies []policy.Policy
	// sandbox is as the last read that worked showed it.
	sandbox e2b.Sandbox
	verdict policy.Verdict
	// record is the sandbox's part of the next Memory.
	record Record

	gone bool
	// readFailure is the error of the last read, if it failed.
	readFailure error
	// failure joins the errors of the repairs and the pause.
	failure       error
	failedRepairs []policy.Rule
}

// repair is one kind of change to a running sandbox.
type repair struct {
	rule   policy.Rule
	doing  string
	needed func(policy.Verdict) bool
	make   func(*visit, context.Context) error
	// mustHold is false where a sandbox's owner routinely undoes the change.
	mustHold bool
}

var repairs = []repair{
	{policy.RuleNetwork, "narrowing its egress", func(v policy.Verdict) bool { return v.Egress != nil }, (*visit).narrow, true},
	{policy.RuleTimeout, "shortening its timeout", func(v policy.Verdict) bool { return v.TimeoutSeconds > 0 }, (*visit).shorten, false},
}

var (
	errNotInForce  = errors.New("E2B accepted the change, but reading it back shows that it is not in force")
	errMayEndLater = errors.New("it may end later than it would have")
)

func (s *sweep) newVisit(listed e2b.ListedSandbox, policies []policy.Policy, markerOwners map[string]string) *visit {
	last := s.memory[listed.ID]
	v := &visit{sweep: s, record: Record{TimeoutSetAt: last.TimeoutSetAt}}
	v.sandbox.ListedSandbox, v.record.Unconfirmed = listed, last.Unconfirmed
	v.policies = policy.Matching(policies, v.describe())
	// A refusal plans no update, but an update that runs anyway tries again.
	if !s.enforces {
		v.record.Refusal = last.Refusal
	}
	if marker := markerOf(listed); markerOwners[marker] == listed.ID {
		v.record.OwnMarker = marker
	} else {
		v.record.CopiedMarker = marker != ""
	}
	return v
}

// run reads the sandbox just before each change, since lists lag, and again after it.
func (v *visit) run(ctx context.Context) {
	if slices.ContainsFunc(v.policies, policy.Policy.NeedsNetwork) {
		v.read(ctx)
		v.checkClock(ctx)
	} else {
		v.judge()
		v.checkClock(ctx)
		if v.verdict.Acts() && (v.sweep.enforces || v.sweep.memory[v.sandbox.ID].Unread) {
			v.read(ctx)
			v.record.Unread = v.isUnreadable()
		}
	}
	if !v.sweep.enforces || !v.verdict.Acts() {
		return
	}
	for _, r := range repairs {
		if r.needed(v.verdict) {
			v.attempt(ctx, r)
			v.readAgainIfUnreadable(ctx)
		}
	}
	v.checkClock(ctx)
	// The pause comes last, so that the sandbox is already narrow when someone resumes it.
	if v.mustPause() {
		v.pause(ctx)
	}
}

func (v *visit) isRunning() bool { return !v.gone && v.sandbox.State == e2b.Running }

func (v *visit) isUnreadable() bool { return v.readFailure != nil }

func (v *visit) now() policy.Clock { return v.sweep.clock.now(v.sandbox.EndAt) }

// describe returns the sandbox as the policies see it.
func (v *visit) describe() policy.Sandbox {
	s, network := v.sandbox, v.sandbox.Network
	noInternet, proxy := !s.HasInternetAccess(), network.Proxy
	return policy.Sandbox{
		ID: s.ID, TemplateID: s.TemplateID, Metadata: s.Metadata,
		Running: s.State == e2b.Running, EndAt: s.EndAt, CPUCount: s.CPUCount, MemoryMB: s.MemoryMB,
		Egress: policy.Egress{
			Allow: network.AllowOut, Deny: network.DenyOut, DNSServers: network.DNSServers, Proxied: proxy != nil,
			NoInternet: noInternet, BlockMayBeLifted: noInternet && !s.BlocksInternet(),
		},
		EgressUnconfirmed: s.EgressUnconfirmed || v.record.Unconfirmed,
		ProxyHasSecrets:   proxy != nil && (proxy.Username != "" || proxy.UsesTLS()),
		PublicTraffic:     network.AllowPublicTraffic == nil || *network.AllowPublicTraffic,
		Managed:           v.record.OwnMarker != "", Unreadable: v.isUnreadable(), Refusal: v.record.Refusal, FailedRepairs: v.failedRepairs,
	}
}

func (v *visit) judge() {
	v.verdict = policy.Verdict{}
	if !v.gone {
		v.verdict = policy.Judge(v.policies, v.describe(), v.now())
	}
}

func (v *visit) read(ctx context.Context) {
	sandbox, err := v.sweep.read(ctx, v.sandbox.ID)
	switch {
	case errors.Is(err, e2b.ErrNotFound):
		v.gone, v.readFailure = true, nil
	case err != nil:
		v.readFailure = err
	default:
		v.sandbox, v.readFailure = sandbox, nil
		v.sweep.clock.notePast(sandbox.StartedAt)
		// A resume puts the stored rules in force.
		v.record.Unconfirmed = v.record.Unconfirmed && v.isRunning()
	}
	v.judge()
}

// readAgainIfUnreadable keeps one failed read from deciding what happens to a sandbox that is being changed.
func (v *visit) readAgainIfUnreadable(ctx context.Context) {
	if v.isUnreadable() {
		v.read(ctx)
	}
}

// attempt counts an error only if the repair is still needed: the sandbox may have ended or paused meanwhile.
func (v *visit) attempt(ctx context.Context, r repair) {
	if ctx.Err() != nil {
		return
	}
	tflog.Info(ctx, "Repairing a sandbox", map[string]any{"sandbox_id": v.sandbox.ID, "by": r.doing})
	var err error // of the last write
	_ = v.sweep.api.Retry(ctx, e2b.IsTransient, func() error {
		// Its owner may have tightened it during the wait, which the old change would undo.
		if err != nil {
			if v.read(ctx); !r.needed(v.verdict) {
				return nil
			}
		}
		err = r.make(v, ctx)
		return err
	})
	v.read(ctx)
	stillNeeded := r.needed(v.verdict)
	if err == nil && stillNeeded && r.mustHold {
		err = errNotInForce
	}
	if v.isFailure(err) && (stillNeeded || v.isUnreadable() || errors.Is(err, errMayEndLater)) {
		v.fail(r.doing, err)
		v.failedRepairs = append(v.failedRepairs, r.rule)
	}
}

// isFailure believes a write's "not found" unless the read after it shows the sandbox running.
func (v *visit) isFailure(err error) bool {
	if errors.Is(err, e2b.ErrNotFound) {
		return v.isRunning() && !v.isUnreadable()
	}
	return err != nil
}

func (v *visit) fail(doing string, err error) {
	v.failure = errors.Join(v.failure, fmt.Errorf("%s: %w", doing, err))
}

// narrow sends the header rules and the proxy back as they were read, since E2B clears what is left out.
func (v *visit) narrow(ctx context.Context) error {
	narrowed, egress := v.verdict.Egress, v.sandbox.Network.Egress
	egress.AllowOut, egress.DenyOut, egress.DNSServers = narrowed.Allow, narrowed.Deny, narrowed.DNSServers

	err := v.sweep.api.SetEgress(e2b.WithoutRetries(ctx), v.sandbox.ID, egress, !narrowed.NoInternet)
	if reply, ok := errors.AsType[*e2b.Error](err); ok && (reply.Is(e2b.ErrInvalidRequest) || reply.Is(e2b.ErrFeatureOff)) {
		v.record.Refusal = reply.Message
		return err
	}
	// Whatever the last try answered, an earlier one may have stored the rules.
	v.record.Unconfirmed = err != nil && (v.record.Unconfirmed || e2b.MayHaveActed(err))
	if err == nil {
		// If the next read fails, the rules in force must not be taken for the old ones.
		v.sandbox.Network.Egress, v.sandbox.EgressUnconfirmed = egress, false
	}
	return err
}

// mustPause goes by the last read that worked, so that a failed read does not spare a
// sandbox that is known to break a policy. A repair that could not even be tried counts as failed.
func (v *visit) mustPause() bool {
	s := v.describe()
	if s.Unreadable {
		s.Unreadable, s.FailedRepairs = false, []policy.Rule{policy.RuleNetwork, policy.RuleTimeout}
	}
	return !v.gone && policy.Judge(v.policies, s, v.now()).Pause
}

// pause calls Pause once, which knows when a second try is safe. A failure counts
// whatever the next read shows: a pause that fails can end the sandbox, or set it back.
func (v *visit) pause(ctx context.Context) {
	if ctx.Err() != nil {
		return
	}
	tflog.Info(ctx, "Pausing a sandbox", map[string]any{"sandbox_id": v.sandbox.ID})
	err := v.sweep.api.Pause(ctx, v.sandbox.ID)
	if v.read(ctx); v.isFailure(err) {
		v.fail("pausing it", err)
	}
}
