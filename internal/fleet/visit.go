package fleet

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/policy"
)

// visit is a sweep's dealings with one sandbox.
type visit struct {
	sweep    *sweep
	policies []policy.Policy
	sandbox  policy.Subject
	verdict  policy.Verdict

	gone        bool
	unread      bool // as in Mishap
	readFailure error
	failure     error
}

// repair is one kind of change to a sandbox.
type repair struct {
	doing  string
	needed func(policy.Verdict) bool
	make   func(*visit, context.Context) error
	// mustHold is false where a sandbox's owner, or traffic, routinely undoes the change.
	mustHold bool
}

// repairs pauses last, so that a sandbox is already narrow when someone resumes it.
var repairs = []repair{
	{"narrowing its egress", func(v policy.Verdict) bool { return v.Egress != nil }, (*visit).narrow, true},
	{"shortening its timeout", func(v policy.Verdict) bool { return v.TimeoutSeconds > 0 }, (*visit).shorten, false},
	{"pausing it", func(v policy.Verdict) bool { return v.Pause }, (*visit).pause, false},
}

var errNotInForce = errors.New("E2B accepted the change, but reading it back shows that it is not in force")

func (s *sweep) newVisit(listed e2b.ListedSandbox, matching []policy.Policy) *visit {
	mishap := s.memory[listed.ID]
	if s.mends {
		mishap.Refusal = "" // A refusal plans no update, but an update that runs anyway tries again.
	}
	return &visit{sweep: s, policies: matching, sandbox: policy.Subject{
		Sandbox: e2b.Sandbox{ListedSandbox: listed}, Unconfirmed: mishap.Unconfirmed, Refusal: mishap.Refusal,
	}}
}

// run reads the sandbox just before each change, since lists lag, and again after it.
func (v *visit) run(ctx context.Context) {
	if slices.ContainsFunc(v.policies, policy.Policy.NeedsNetwork) {
		v.read(ctx)
	} else if v.judge(); v.verdict.Acts() && (v.sweep.mends || v.sweep.memory[v.sandbox.ID].Unread) {
		v.read(ctx)
		v.unread = v.sandbox.Unreadable
	}
	for _, r := range repairs {
		if v.sweep.mends && r.needed(v.verdict) {
			v.attempt(ctx, r)
		}
	}
}

func (v *visit) judge() { v.verdict = policy.Judge(v.policies, v.sandbox, v.sweep.api.Now()) }

func (v *visit) read(ctx context.Context) {
	sandbox, err := v.sweep.read(ctx, v.sandbox.ID)
	switch {
	case errors.Is(err, e2b.ErrNotFound):
		v.gone, v.verdict = true, policy.Verdict{}
		return
	case err != nil:
		v.sandbox.Unreadable, v.readFailure = true, err
	default:
		v.sandbox.Sandbox = sandbox
		// A resume puts the stored rules in force.
		v.sandbox.Unconfirmed = v.sandbox.Unconfirmed && sandbox.State == e2b.Running
	}
	v.judge()
}

// attempt counts an error only if the repair is still needed: the sandbox may have ended or paused meanwhile.
func (v *visit) attempt(ctx context.Context, r repair) {
	tflog.Info(ctx, "Mending a sandbox", map[string]any{"sandbox_id": v.sandbox.ID, "by": r.doing})
	var err error // of the last write
	_ = v.sweep.api.Retry(ctx, e2b.IsTransient, func() error {
		// Its owner may have tightened it during the wait, which the old change would undo.
		if err != nil {
			if v.read(ctx); !r.needed(v.verdict) {
				return nil
			}
		}
		err = r.make(v, e2b.WithoutRetries(ctx))
		return err
	})
	v.read(ctx)
	stillNeeded := r.needed(v.verdict)
	if err == nil && stillNeeded && r.mustHold {
		err = errNotInForce
	}
	if e2b.IgnoreNotFound(err) != nil && (stillNeeded || v.sandbox.Unreadable) {
		v.failure = errors.Join(v.failure, fmt.Errorf("%s: %w", r.doing, err))
	}
}

// narrow sends the header rules and the proxy back as they were read, since E2B clears what is left out.
func (v *visit) narrow(ctx context.Context) error {
	narrowed, egress := v.verdict.Egress, v.sandbox.Network.Egress
	egress.AllowOut, egress.DenyOut, egress.DNSServers = narrowed.Allow, narrowed.Deny, narrowed.DNSServers

	err := v.sweep.api.SetEgress(ctx, v.sandbox.ID, egress, !narrowed.NoInternet)
	if reply, ok := errors.AsType[*e2b.Error](err); ok && (reply.Status == http.StatusBadRequest || reply.Is(e2b.ErrFeatureOff)) {
		v.sandbox.Refusal = reply.Message
	} else {
		// Whatever the last try answered, an earlier one may have stored the rules.
		v.sandbox.Unconfirmed = err != nil
	}
	return err
}

// shorten stops trying once the time left has run down to the maximum: from then on it would lengthen.
func (v *visit) shorten(ctx context.Context) error {
	const clockLag = time.Second
	seconds := v.verdict.TimeoutSeconds
	ctx, cancel := context.WithTimeout(ctx, v.sandbox.Overtime(seconds, v.sweep.api.Now())-clockLag)
	defer cancel()
	return v.sweep.api.SetTimeout(ctx, v.sandbox.ID, seconds)
}

func (v *visit) pause(ctx context.Context) error { return v.sweep.api.Pause(ctx, v.sandbox.ID) }
