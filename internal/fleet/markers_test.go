package fleet_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func marked(marker string) simulator.SandboxSeed {
	return simulator.SandboxSeed{Metadata: map[string]string{e2b.CreateIDKey: marker}}
}

func (tm *team) startAsTerraform() string {
	created, err := tm.api.CreateSandbox(tm.t.Context(), e2b.NewSandbox{Template: "base", TimeoutSeconds: 3600})
	if err != nil {
		tm.t.Fatal(err)
	}
	return created.SandboxID
}

func (tm *team) pauseAndResume(id string) {
	tm.Call(http.MethodPost, "/sandboxes/"+id+"/pause", "")
	tm.Call(http.MethodPost, "/sandboxes/"+id+"/connect", `{"timeout": 3600}`)
}

func (tm *team) copyMarkerOf(id string) string {
	return tm.start(marked(tm.sandbox(id).Metadata[e2b.CreateIDKey]))
}

func TestAMarkerExemptsOnlyTheSandboxThatTerraformStarted(t *testing.T) {
	type outcome struct{ exempt, others []string }
	for name, start := range map[string]func(*team) outcome{
		"a fork and a copy": func(tm *team) outcome {
			source := tm.startAsTerraform()
			tm.audit(usgsOnly)
			return outcome{exempt: []string{source}, others: []string{tm.Fork(source), tm.copyMarkerOf(source)}}
		},
		"a source that an earlier sweep saw alone, and that has resumed since": func(tm *team) outcome {
			source := tm.start(marked(uuid.NewString()))
			tm.audit(usgsOnly)
			fork := tm.Fork(source)
			tm.pauseAndResume(source)
			return outcome{exempt: []string{source}, others: []string{fork}}
		},
		"a source that has ended": func(tm *team) outcome {
			source := tm.startAsTerraform()
			tm.audit(usgsOnly)
			fork := tm.Fork(source)
			tm.Call(http.MethodDelete, "/sandboxes/"+source, "")
			tm.audit(usgsOnly)
			return outcome{others: []string{fork}}
		},
		"a source that cannot be told from its copy": func(tm *team) outcome {
			source := tm.startAsTerraform()
			tm.Advance(5 * time.Minute)
			copied := tm.copyMarkerOf(source)
			tm.pauseAndResume(source)
			return outcome{others: []string{source, copied}}
		},
		"a fork that looks older than its resumed source": func(tm *team) outcome {
			source := tm.startAsTerraform()
			fork := tm.Fork(source)
			tm.pauseAndResume(source)
			return outcome{others: []string{source, fork}}
		},
		"invented markers": func(tm *team) outcome {
			return outcome{others: append(tm.SeedSandboxes(2, marked(uuid.NewString())), tm.start(marked("yes")))}
		},
	} {
		t.Run(name, func(t *testing.T) {
			tm := newTeam(t, simulator.Config{}, 0)
			want := start(tm)
			tm.enforce(usgsOnly)
			for _, id := range want.exempt {
				tftest.Equal(t, "Terraform's own is open", tm.isOpen(id), true)
			}
			for _, id := range want.others {
				tftest.Equal(t, "another is open", tm.isOpen(id), false)
			}
		})
	}
}
