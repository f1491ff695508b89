package fleet

import (
	"slices"
	"sync"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/policy"
)

// reportingLag is how far E2B's newest metric, and its removal of an expired sandbox, may lag.
const reportingLag = time.Minute

// clock tells E2B's time from two sources, either of which can be wrong: the Date header,
// which a gateway may write, and this machine's clock. The times in E2B's own replies rule a source out.
type clock struct {
	date func() time.Time

	mu sync.Mutex
	// reached is a time that E2B's clock had reached by the local time reachedAt.
	reached, reachedAt time.Time
	// isRecent means that reached was E2B's present then, give or take reportingLag.
	isRecent bool
}

// notePast records a time that has passed on E2B's clock, such as a sandbox's start.
func (c *clock) notePast(at time.Time) { c.note(at, false) }

// notePresent records a time that E2B's clock showed a moment ago.
func (c *clock) notePresent(at time.Time) { c.note(at, true) }

func (c *clock) note(at time.Time, isRecent bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.reachedAt.IsZero() || at.After(c.floor()) {
		c.reached, c.reachedAt = at, time.Now()
	}
	c.isRecent = c.isRecent || isRecent
}

func (c *clock) floor() time.Time {
	if c.reachedAt.IsZero() {
		return time.Time{}
	}
	return c.reached.Add(time.Since(c.reachedAt))
}

// sources returns both times without their monotonic readings, so that they compare as wall clocks.
func (c *clock) sources() []time.Time { return []time.Time{c.date().Round(0), time.Now().Round(0)} }

// hasSourceBehind reports whether either source has yet to reach a time that has passed at E2B.
func (c *clock) hasSourceBehind(at time.Time) bool {
	return slices.ContainsFunc(c.sources(), func(source time.Time) bool { return at.Sub(source) > policy.ClockSlack })
}

// now returns the span in which E2B's time lies, given the end of a sandbox that still runs.
func (c *clock) now(runningUntil time.Time) policy.Clock {
	c.mu.Lock()
	defer c.mu.Unlock()
	floor := c.floor()

	times := c.sources()
	times = slices.DeleteFunc(times, func(t time.Time) bool { return floor.Sub(t) > policy.ClockSlack })
	if len(times) == 0 {
		return policy.Clock{Earliest: floor, Latest: floor}
	}
	ceiling := runningUntil.Add(reportingLag)
	if recent := floor.Add(reportingLag); c.isRecent && recent.Before(ceiling) {
		ceiling = recent
	}
	possible := slices.DeleteFunc(slices.Clone(times), func(t time.Time) bool { return t.After(ceiling) })
	if len(possible) == 0 {
		// Either the sources are ahead or the reply is stale, and nothing tells which.
		possible = append(slices.Clone(times), floor)
	}
	return policy.Clock{Earliest: slices.MinFunc(possible, time.Time.Compare), Latest: slices.MaxFunc(possible, time.Time.Compare)}
}
