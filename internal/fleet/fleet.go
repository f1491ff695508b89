// Package fleet checks a team's live sandboxes against its policies, and mends them.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/policy"
)

// Workers is how many sandboxes are visited at once. A worker that is told to
// back off keeps its place, so a rate limit slows the whole sweep.
const Workers = 32

// Memory is what one sweep must tell the next, since E2B cannot. Its JSON is part of the state format.
type Memory map[string]Mishap

// Mishap is how the last change to a sandbox went wrong.
type Mishap struct {
	// Unconfirmed is set by a failure: a self-hosted server stores rules before it applies them.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// Refusal is E2B's reason for a failure that trying again will not cure.
	Refusal string `json:"refusal,omitempty"`
	// Unread is set when the read before a repair failed, and an audit would not make that read.
	Unread bool `json:"unread,omitempty"`
}

// Report is the fleet as a sweep left it.
type Report struct {
	// Violations are sorted.
	Violations []policy.Violation
	// Mendable counts the sandboxes that Enforce would change.
	Mendable      int64
	Running       int64
	HourlyCostUSD float64
	// UnknownTemplates are those that a policy names and E2B does not know.
	UnknownTemplates []string
	// ReadFailure is the cause for one of the unreadable sandboxes.
	ReadFailure error
	// Failures has an error for each sandbox that a repair failed on.
	Failures []error
	Memory   Memory
}

// Audit only reads.
func Audit(ctx context.Context, api *e2b.Client, policies []policy.Policy, memory Memory) (Report, error) {
	report, err := (&sweep{api: api, memory: memory}).run(ctx, policies)
	if err == nil {
		err = ctx.Err()
	}
	return report, err
}

// Enforce mends what the policies say to. An error means that nothing was changed;
// what goes wrong later is in the report, whose Memory the caller must keep.
func Enforce(ctx context.Context, api *e2b.Client, policies []policy.Policy, memory Memory) (Report, error) {
	report, err := (&sweep{api: api, memory: memory, mends: true}).run(ctx, policies)
	if err == nil && ctx.Err() != nil {
		report.Failures = []error{fmt.Errorf("not every sandbox was checked and mended: %w", ctx.Err())}
	}
	return report, err
}

type sweep struct {
	api    *e2b.Client
	memory Memory
	mends  bool
	// failedReads counts the reads in a row that outlasted their retries.
	failedReads atomic.Int64
}

func (s *sweep) run(ctx context.Context, policies []policy.Policy) (Report, error) {
	sandboxes, err := s.list(ctx)
	if err != nil {
		return Report{}, fmt.Errorf("listing the team's sandboxes: %w", err)
	}
	policies, unknownTemplates, err := s.resolveTemplates(ctx, policies, sandboxes)
	if err != nil {
		return Report{}, err
	}

	visits := make([]*visit, len(sandboxes))
	var workers errgroup.Group
	workers.SetLimit(Workers)
	for i, sandbox := range sandboxes {
		visits[i] = s.newVisit(sandbox, policy.Matching(policies, sandbox))
		workers.Go(func() error { visits[i].run(ctx); return nil })
	}
	_ = workers.Wait() // Each visit keeps its own failure, so that none stops the rest.

	report := reportOn(visits)
	report.UnknownTemplates = unknownTemplates
	return report, nil
}

// list adds the remembered sandboxes that the list leaves out, as it does during a snapshot.
func (s *sweep) list(ctx context.Context) ([]e2b.ListedSandbox, error) {
	sandboxes, err := e2b.Collect(s.api.Sandboxes(ctx, e2b.SandboxFilter{}), 0)
	if err != nil {
		return nil, err
	}
	unlisted := maps.Clone(s.memory)
	maps.DeleteFunc(unlisted, func(_ string, mishap Mishap) bool { return mishap == Mishap{Unread: true} })
	for _, sandbox := range sandboxes {
		delete(unlisted, sandbox.ID)
	}
	for id := range unlisted {
		if sandbox, err := s.api.Sandbox(ctx, id); err == nil {
			sandboxes = append(sandboxes, sandbox.ListedSandbox)
		} else if !errors.Is(err, e2b.ErrNotFound) {
			return nil, err
		}
	}
	return sandboxes, nil
}

// read gives up once E2B is plainly down, or every sandbox would wait out its own retries.
func (s *sweep) read(ctx context.Context, id string) (e2b.Sandbox, error) {
	if s.failedReads.Load() >= 2*Workers {
		return e2b.Sandbox{}, errors.New("not tried, after many reads in a row had failed")
	}
	sandbox, err := s.api.Sandbox(ctx, id)
	if e2b.IsTransient(err) {
		s.failedReads.Add(1)
	} else {
		s.failedReads.Store(0)
	}
	return sandbox, err
}

func reportOn(visits []*visit) Report {
	report := Report{Memory: Memory{}}
	var live []e2b.ListedSandbox
	for _, v := range visits {
		if v.gone {
			continue
		}
		live = append(live, v.sandbox.ListedSandbox)
		report.Violations = append(report.Violations, v.verdict.Violations...)
		if v.verdict.Acts() {
			report.Mendable++
		}
		if report.ReadFailure == nil {
			report.ReadFailure = v.readFailure
		}
		if v.failure != nil {
			report.Failures = append(report.Failures, fmt.Errorf("sandbox %s: %w", v.sandbox.ID, v.failure))
		}
		if mishap := (Mishap{v.sandbox.Unconfirmed, v.sandbox.Refusal, v.unread}); mishap != (Mishap{}) {
			report.Memory[v.sandbox.ID] = mishap
		}
	}
	slices.SortFunc(report.Violations, policy.Violation.Compare)
	report.Running, report.HourlyCostUSD = e2b.RunningTotals(live)
	return report
}
