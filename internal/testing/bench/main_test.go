// Package bench_test holds the speed and memory targets. Each benchmark measures
// both sides of its ratio in one run, and fails if the target is missed.
package bench_test

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestMain(m *testing.M) { os.Exit(tftest.Main(m)) }

// workspace has a simulator to itself, and none of the settings that speed the tests up.
func workspace(b *testing.B, config simulator.Config) *tftest.Workspace {
	sim := simulator.New(config)
	w := tftest.On(b, sim, tftest.Listen(b, sim))
	delete(w.Env, "GOGC")
	delete(w.Env, "TF_DISABLE_PLUGIN_TLS")
	return w
}

func timed(run func()) time.Duration {
	start := time.Now()
	run()
	return time.Since(start)
}

// medians runs each side three times, in turn, so that a busy spell does not favour one.
func medians(sides ...func() time.Duration) []time.Duration {
	times := make([][]time.Duration, len(sides))
	for range 3 {
		for i, side := range sides {
			times[i] = append(times[i], side())
		}
	}
	middle := make([]time.Duration, len(sides))
	for i := range sides {
		slices.Sort(times[i])
		middle[i] = times[i][1]
	}
	return middle
}

func atLeast(b *testing.B, unit string, got, target float64) {
	b.Helper()
	if b.ReportMetric(got, unit); got < target {
		b.Errorf("%.2f %s; the target is at least %g", got, unit, target)
	}
}

func atMost(b *testing.B, unit string, got, target float64) {
	b.Helper()
	if b.ReportMetric(got, unit); got > target {
		b.Errorf("%.2f %s; the target is at most %g", got, unit, target)
	}
}
