package builder

import (
	"context"
	"strconv"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/redact"
)

const (
	// Polls start fast for cached builds, and slow to just under E2B's own refresh of once a second.
	fastestPoll = 25 * time.Millisecond
	slowestPoll = 900 * time.Millisecond

	// mostBadPolls is how many refusals in a row end the wait. An outage never does.
	mostBadPolls = 8
)

// watch is what has been seen of a running build.
type watch struct {
	job      Job
	ref      e2b.BuildRef
	logLines int
	lastStep string
	tail     e2b.Tail
	redactor redact.Redactor
}

// await follows a build to its end, sending its output to the log as it comes.
func (b Builder) await(ctx context.Context, job Job, ref e2b.BuildRef) error {
	ctx = tflog.SetField(ctx, "build_id", ref.BuildID)
	w := watch{job: job, ref: ref, redactor: redact.New(append(job.Registry.Secrets(), job.Content.Recipe.Secrets...)...)}
	for pause, badPolls := fastestPoll, 0; ; pause = nextPause(pause) {
		progress, err := b.API.BuildProgress(ctx, ref, w.logLines)
		if err != nil {
			if !e2b.IsTransient(err) {
				badPolls++
			}
			if badPolls == mostBadPolls || ctx.Err() != nil {
				return w.stopped(w.redactor.Error(err))
			}
			tflog.Warn(ctx, "Could not read the build's status; still waiting", map[string]any{"cause": w.redactor.Text(err.Error())})
		} else {
			badPolls = 0
			w.record(ctx, progress.Log)
		}

		ended := progress.Status == e2b.BuildReady || progress.Status == e2b.BuildFailed
		switch {
		case ended && len(progress.Log) == 0:
			return w.result(progress)
		case ended || len(progress.Log) >= e2b.LogPageSize:
			continue // more of the log is waiting
		}
		if err := e2b.Sleep(ctx, max(pause, e2b.RetryAfter(err))); err != nil {
			return w.stopped(err)
		}
	}
}

func nextPause(last time.Duration) time.Duration { return min(max(last*3/2, fastestPoll), slowestPoll) }

func (w *watch) record(ctx context.Context, entries []e2b.LogEntry) {
	w.logLines += len(entries)
	for _, entry := range entries {
		message := w.redactor.Text(entry.Message)
		if entry.Level == "debug" {
			tflog.Debug(ctx, message)
			continue
		}
		tflog.Info(ctx, message)
		w.tail.Add(message)
		if entry.Step != "" {
			w.lastStep = entry.Step
		}
	}
}

func (w *watch) result(progress e2b.BuildProgress) error {
	if progress.Status == e2b.BuildReady {
		return nil
	}
	return &BuildError{
		BuildID: w.ref.BuildID, Step: w.describe(progress.Reason.Step),
		Reason: w.redactor.Text(progress.Reason.Message), Output: w.tail.String(), cancelled: progress.Cancelled(),
	}
}

func (w *watch) stopped(cause error) error {
	return &BuildError{BuildID: w.ref.BuildID, Step: w.describe(w.lastStep), Output: w.tail.String(), Stopped: cause}
}

// describe turns E2B's name for a step into the user's.
func (w *watch) describe(step string) string {
	steps := w.job.Content.Recipe.Steps
	if number, err := strconv.Atoi(step); err == nil && number >= 1 && number <= len(steps) {
		return steps[number-1].Origin.String()
	}
	switch step {
	case "base":
		return "the base image or template"
	case "finalize":
		return "the start and ready commands"
	}
	return w.redactor.Text(step)
}
