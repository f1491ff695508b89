package simulator

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestARequestThatTakesEffectLate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := start(t, Config{})
		for _, delay := range []time.Duration{15 * time.Second, UntilReleased} {
			a.Inject(Fault{Reply: ErrorReply(504, "timeout"), ActAfter: delay})
			a.want(504, "", "POST /v2/sandboxes", baseSandbox)
		}
		equal(t, "sandboxes at first", len(a.Sandboxes()), 0)
		time.Sleep(16 * time.Second)
		equal(t, "sandboxes after the delay", len(a.Sandboxes()), 1)
		a.ReleaseLate()
		equal(t, "sandboxes after the release", len(a.Sandboxes()), 2)
	})
}

func TestAServerThatIgnoresListFilters(t *testing.T) {
	a := start(t, Config{IgnoreListFilters: true})
	id := a.SeedSandboxes(1, SandboxSeed{})[0]
	a.want(200, id, "GET /v2/sandboxes?state=paused&metadata=a%3Db&template=other", "")
	a.want(200, id, "GET /events/sandboxes?types=sandbox.lifecycle.killed", "")
	a.want(200, "created", "GET /v2/sandboxes/"+id+"/logs?level=error&search=nothing", "")
}
