package builder

import (
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
)

func TestPollsSlowToAboutOnceASecond(t *testing.T) {
	var polls int
	for elapsed, pause := time.Duration(0), time.Duration(0); elapsed < 10*time.Minute; elapsed += pause {
		polls++
		if pause = nextPollInterval(pause); pause >= time.Second {
			t.Fatalf("a ready build would go unnoticed for %v", pause)
		}
	}
	if polls > 700 {
		t.Errorf("%d polls in 600 seconds", polls)
	}
}

func TestAnOutageDoesNotEndTheWaitButRefusalsDo(t *testing.T) {
	for status, survives := range map[int]bool{http.StatusServiceUnavailable: true, http.StatusForbidden: false} {
		synctest.Test(t, func(t *testing.T) {
			b, sim := newTestBuilder(t)
			sim.Inject(simulator.Fault{Route: simulator.RouteBuildStatus, Times: maxRefusedPolls + 1, Reply: simulator.ErrorReply(status, "no")})

			_, err := b.Create(t.Context(), Job{Name: "app", Content: plainContent(t)}, Release{})
			stopped, _ := errors.AsType[*BuildError](err)
			if survives && err != nil || !survives && (stopped == nil || stopped.Stopped == nil) {
				t.Errorf("status %d: error: %v", status, err)
			}
			if len(sim.Templates()) != 1 {
				t.Error("the template was deleted with its build")
			}
		})
	}
}
