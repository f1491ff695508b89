package simulator

import (
	"context"
	"slices"
	"time"
)

const (
	longestWait  = 40 * time.Minute
	longestBuild = time.Hour
	// statusRefresh is how long the API takes to learn that a build was cancelled.
	statusRefresh = time.Second
	// builderHeadStart is how long after a build's start other requests wait for
	// its uploads to be unpacked, so that a small build is ready at the first poll.
	builderHeadStart = time.Second
)

// progress follows a build's timeline on the simulator's clock.
type progress struct {
	// computed is closed once the builder has completed the timeline, in the background.
	computed  chan struct{}
	headStart time.Time // real time
	timeline  timeline
	// stop ends the commands that the builder is running.
	stop context.CancelFunc

	startedAt   time.Time
	reached     time.Time
	cancelledAt time.Time
	hold        *gate
}

func (p *progress) cancel(now time.Time) {
	if p.cancelledAt.IsZero() {
		p.cancelledAt = now
	}
}

func (b *build) stopBuilder() {
	if b.progress != nil {
		b.progress.stop()
	}
}

func (b *build) isCancelled() bool { return b.progress != nil && !b.progress.cancelledAt.IsZero() }

// HoldBuilds keeps the builds that start from now on in the building state,
// with their steps logged, until release is called.
func (s *Server) HoldBuilds() (release func()) {
	defer s.enter()()
	hold := newGate()
	s.hold = hold
	return func() {
		defer s.enter()()
		hold.release()
	}
}

func (s *Server) launchBuilder(b *build, parent *build, now time.Time) {
	ctx, stop := context.WithCancel(context.Background())
	p := &progress{
		computed: make(chan struct{}), headStart: time.Now().Add(builderHeadStart),
		startedAt: now, reached: now, hold: s.hold, stop: stop,
	}
	// The real server fills finishedAt in as soon as a build starts.
	b.status, b.progress, b.finishedAt = Building, p, stored(now)
	if s.isClosed() {
		close(p.computed)
		return
	}
	builder := s.newBuilder(b, parent)
	s.workers.Go(func() {
		defer close(p.computed)
		builder.build(ctx)
	})
}

// awaitBuilders waits briefly for timelines that are still being computed. The caller must not hold the lock.
func (s *Server) awaitBuilders() {
	s.mu.Lock()
	var busy []*progress
	for _, b := range s.active {
		if b.progress != nil && !b.progress.timeline.complete {
			busy = append(busy, b.progress)
		}
	}
	s.mu.Unlock()
	for _, p := range busy {
		select {
		case <-p.computed:
		case <-time.After(time.Until(p.headStart)):
		}
	}
}

func (s *Server) advanceBuilds(now time.Time) {
	for _, b := range s.active {
		switch {
		case b.status == Building:
			s.advanceBuild(b, now)
		case b.status == Waiting && now.Sub(b.createdAt) > longestWait:
			b.finish(now, failure{message: "build is in waiting state for too long"})
		}
	}
	s.active = slices.DeleteFunc(s.active, func(b *build) bool { return !b.isActive() })
}

func (s *Server) advanceBuild(b *build, now time.Time) {
	p := b.progress
	if b.isCancelled() {
		if known := p.cancelledAt.Add(statusRefresh); !now.Before(known) {
			b.finish(known, failure{message: "build was cancelled"})
		}
		return
	}
	deadline := p.startedAt.Add(longestBuild)
	s.play(b, slices.MinFunc([]time.Time{now, deadline}, time.Time.Compare))
	if b.status == Building && now.After(deadline) {
		b.finish(deadline, failure{message: "build status polling timed out. Maximum build time is 1h0m0s."})
	}
}

// play applies the events of the timeline that are due by the given time.
func (s *Server) play(b *build, until time.Time) {
	p := b.progress
	timeline := &p.timeline
	for ; len(timeline.events) > 0; timeline.events = timeline.events[1:] {
		next := timeline.events[0]
		if !p.pass(next.gate, p.reached.Add(next.takes), until) {
			return
		}
		if next.run != nil {
			b.runs = append(b.runs, *next.run)
		}
		if next.ranStep != 0 {
			b.stepsRun = append(b.stepsRun, next.ranStep)
		}
		b.log(next.line, p.reached)
	}
	if timeline.complete && p.pass(p.hold, p.startedAt.Add(s.config.BuildDuration), until) {
		b.log(timeline.lastLine, p.reached)
		b.result = timeline.result
		b.finish(p.reached, timeline.failure)
	}
}

// pass moves the build on to the due time, if that has come and the gate is open. It reports whether it did.
func (p *progress) pass(g *gate, due, now time.Time) bool {
	switch {
	case due.After(now):
		return false
	case !g.isOpen():
		p.reached = now
		return false
	case due.After(p.reached):
		p.reached = due
	}
	return true
}
