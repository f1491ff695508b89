// Package fleet checks a team's live sandboxes against its policies, and repairs them.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/policy"
)

// Workers is how many sandboxes are visited at once. A worker that is told to
// back off keeps its place, so a rate limit slows the whole sweep.
const Workers = 32

// A plan that changes a policy sweeps twice, and one sandbox must not hold it for over two minutes.
const longestClockCheck = 5 * time.Second

// longestRead includes the retries. It is a variable so that tests need not wait for it.
var longestRead = 50 * time.Second

// Failure is what went wrong while a sandbox was repaired or paused.
type Failure struct {
	// SandboxID is empty for a failure of the whole sweep.
	SandboxID string
	Err       error
}

func (f Failure) Error() string {
	if f.SandboxID == "" {
		return f.Err.Error()
	}
	return fmt.Sprintf("sandbox %s: %v", f.SandboxID, f.Err)
}

func (f Failure) Unwrap() error { return f.Err }

// LostWork reports whether a pause lost the sandbox, or set it back to an older save.
func (f Failure) LostWork() bool {
	_, lost := errors.AsType[*e2b.LostError](f.Err)
	return lost
}

// Report is the fleet as a sweep left it.
type Report struct {
	// Violations are sorted.
	Violations []policy.Violation
	// Repairable counts the sandboxes that Enforce would repair or pause.
	Repairable    int64
	Running       int64
	HourlyCostUSD float64
	// UnknownTemplates are those that a policy names and E2B does not know.
	UnknownTemplates []string
	// CopiedMarkers are the sandboxes under a policy that have Terraform's marker and are not exempted by it.
	CopiedMarkers []string
	// ReadFailure is the cause for one of the unreadable sandboxes.
	ReadFailure error
	Failures    []Failure
	Memory      Memory
}

// Audit only reads.
func Audit(ctx context.Context, api *e2b.Client, policies []policy.Policy, memory Memory) (Report, error) {
	report, err := (&sweep{api: api, memory: memory, clock: clock{date: api.Now}}).run(ctx, policies)
	if err == nil {
		err = ctx.Err()
	}
	return report, err
}

// Enforce repairs what the policies say to. An error means that nothing was changed;
// what goes wrong later is in the report, whose Memory the caller must keep.
func Enforce(ctx context.Context, api *e2b.Client, policies []policy.Policy, memory Memory) (Report, error) {
	report, err := (&sweep{api: api, memory: memory, clock: clock{date: api.Now}, enforces: true}).run(ctx, policies)
	if err == nil && ctx.Err() != nil {
		report.Failures = append(report.Failures, Failure{Err: fmt.Errorf("not every sandbox was checked and repaired: %w", ctx.Err())})
	}
	return report, err
}

type sweep struct {
	api      *e2b.Client
	memory   Memory
	enforces bool
	clock    clock
	// askedTime keeps a sweep to one request for E2B's time.
	askedTime sync.Once
	// failedReads counts the reads in a row that outlasted their retries.
	failedReads atomic.Int64
}

func (s *sweep) run(ctx context.Context, policies []policy.Policy) (Report, error) {
	sandboxes, unreadable, err := s.list(ctx)
	if err != nil {
		return Report{}, fmt.Errorf("listing the team's sandboxes: %w", err)
	}
	policies, unknownTemplates, err := s.resolveTemplates(ctx, policies, sandboxes)
	if err != nil {
		return Report{}, err
	}

	for _, sandbox := range sandboxes {
		s.clock.notePast(sandbox.StartedAt)
		s.clock.notePast(s.memory[sandbox.ID].TimeoutSetAt)
	}

	owners := markerOwners(sandboxes, s.memory)
	visits := make([]*visit, len(sandboxes))
	var workers errgroup.Group
	workers.SetLimit(Workers)
	for i, sandbox := range sandboxes {
		visits[i] = s.newVisit(sandbox, policies, owners)
		workers.Go(func() error { visits[i].run(ctx); return nil })
	}
	_ = workers.Wait() // Each visit keeps its own failure, so that none stops the rest.

	for _, id := range slices.Sorted(maps.Keys(unreadable)) {
		// Nothing is known of it, so any policy may match it.
		v := &visit{sweep: s, policies: policies, record: s.memory[id], readFailure: unreadable[id]}
		v.sandbox.ID = id
		v.judge()
		v.verdict.Violations = slices.DeleteFunc(v.verdict.Violations, func(v policy.Violation) bool { return v.Rule != policy.RuleUnreadable })
		visits = append(visits, v)
	}

	report := reportOn(visits)
	report.UnknownTemplates = unknownTemplates
	return report, nil
}

// list adds the sandboxes with a failed repair that the list leaves out, as it does during a snapshot.
// Those of them that cannot be read come back apart, each with the cause.
func (s *sweep) list(ctx context.Context) (sandboxes []e2b.ListedSandbox, unreadable map[string]error, err error) {
	if sandboxes, err = e2b.Collect(s.api.Sandboxes(ctx, e2b.SandboxFilter{}), 0); err != nil {
		return nil, nil, err
	}
	unlisted := maps.Clone(s.memory)
	maps.DeleteFunc(unlisted, func(_ string, record Record) bool { return !record.hasFailedRepair() })
	for _, sandbox := range sandboxes {
		delete(unlisted, sandbox.ID)
	}
	unreadable = map[string]error{}
	for id := range unlisted {
		if sandbox, err := s.read(ctx, id); err == nil {
			sandboxes = append(sandboxes, sandbox.ListedSandbox)
		} else if !errors.Is(err, e2b.ErrNotFound) {
			unreadable[id] = err
		}
	}
	return sandboxes, unreadable, nil
}

// read gives up once E2B is plainly down, or every sandbox would wait out its own retries.
func (s *sweep) read(ctx context.Context, id string) (e2b.Sandbox, error) {
	if s.failedReads.Load() >= 2*Workers {
		return e2b.Sandbox{}, errors.New("not tried, after many reads in a row had failed")
	}
	ctx, cancel := context.WithTimeout(ctx, longestRead)
	defer cancel()
	sandbox, err := s.api.Sandbox(ctx, id)
	if e2b.IsTransient(err) || errors.Is(err, context.DeadlineExceeded) {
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
		if v.failure != nil {
			report.Failures = append(report.Failures, Failure{v.sandbox.ID, v.failure})
		}
		if v.gone {
			continue
		}
		live = append(live, v.sandbox.ListedSandbox)
		report.Violations = append(report.Violations, v.verdict.Violations...)
		if v.verdict.Acts() {
			report.Repairable++
		}
		if report.ReadFailure == nil {
			report.ReadFailure = v.readFailure
		}
		if v.record.CopiedMarker && len(v.policies) > 0 {
			report.CopiedMarkers = append(report.CopiedMarkers, v.sandbox.ID)
		}
		if v.record != (Record{}) {
			report.Memory[v.sandbox.ID] = v.record
		}
	}
	slices.Sort(report.CopiedMarkers)
	slices.SortFunc(report.Violations, policy.Violation.Compare)
	report.Running, report.HourlyCostUSD = e2b.RunningTotals(live)
	return report
}
