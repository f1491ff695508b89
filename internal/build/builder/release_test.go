package builder

import (
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
)

// inProcess hands requests straight to a handler, so that a test can run on synctest's clock.
type inProcess struct{ http.Handler }

func (p inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if request.Body == nil {
		request.Body = http.NoBody
	}
	recorder := httptest.NewRecorder()
	p.ServeHTTP(recorder, request)
	return recorder.Result(), nil
}

func newTestBuilder(t *testing.T) (Builder, *simulator.Server) {
	t.Helper()
	sim := simulator.New(simulator.Config{})
	t.Cleanup(sim.Close)
	api, err := e2b.New(e2b.Config{
		Endpoints: e2b.Endpoints{APIURL: "http://127.0.0.1", SandboxURL: "http://127.0.0.1"},
		APIKey:    simulator.APIKey, Transport: inProcess{sim},
	})
	if err != nil {
		t.Fatal(err)
	}
	return Builder{API: api}, sim
}

// seed gives the template "app" a ready build with the tags.
func seed(sim *simulator.Server, tags ...string) e2b.BuildRef {
	build := sim.SeedTemplate(simulator.TemplateSeed{Name: "app", Tags: tags})
	return e2b.BuildRef{TemplateID: build.TemplateID, BuildID: build.ID}
}

func tagsOfApp(sim *simulator.Server) map[string]string {
	template, _ := sim.Template("app")
	return template.Tags
}

func checkWords(t *testing.T, what string, got []string, want string) {
	t.Helper()
	if sorted := strings.Join(slices.Sorted(slices.Values(got)), " "); sorted != want {
		t.Errorf("%s: got %q, want %q", what, sorted, want)
	}
}

func TestReleaseVerifiesBeforeItMovesATag(t *testing.T) {
	for name, test := range map[string]struct {
		command                string
		alreadyVerified, moves bool
	}{
		"a command that passes":                    {command: "true", moves: true},
		"a command that fails":                     {command: "smoke-test"},
		"a verified build whose tag has been lost": {command: "smoke-test", alreadyVerified: true},
	} {
		t.Run(name, func(t *testing.T) {
			b, sim := newTestBuilder(t)
			sim.Script(simulator.Script{Contains: "smoke-test", ExitCode: 1})
			seed(sim, "default")
			next := seed(sim, "candidate")

			_, err := b.Release(t.Context(), next, Release{Tags: []string{"default"}, Verify: []string{test.command}, AlreadyVerified: test.alreadyVerified})
			if _, failed := errors.AsType[*VerifyError](err); failed == test.moves || test.moves && err != nil {
				t.Errorf("error: %v", err)
			}
			if moved := tagsOfApp(sim)["default"] == next.BuildID; moved != test.moves {
				t.Errorf("moved: got %t, want %t", moved, test.moves)
			}
			if left := sim.Sandboxes(); len(left) > 0 {
				t.Errorf("%d verify sandboxes were left", len(left))
			}
		})
	}
}

func TestReleaseWithNothingToMoveWritesNothing(t *testing.T) {
	b, sim := newTestBuilder(t)
	release := Release{Tags: []string{"default"}, Verify: []string{"true"}, AlreadyVerified: true}
	if _, err := b.Release(t.Context(), seed(sim, "default"), release); err != nil {
		t.Fatal(err)
	}
	for _, request := range sim.Requests() {
		if request.Method != http.MethodGet {
			t.Errorf("unexpected write to %v", request.Route)
		}
	}
}

func TestReleaseKeepsABuildsLastTag(t *testing.T) {
	b, sim := newTestBuilder(t)
	ref := seed(sim, "prod")
	_, err := b.Release(t.Context(), ref, Release{Untag: []string{"prod"}})
	if err == nil || !strings.Contains(err.Error(), "without a tag") || tagsOfApp(sim)["prod"] != ref.BuildID {
		t.Errorf("error %v, tags %v", err, tagsOfApp(sim))
	}
}

func TestStaleTags(t *testing.T) {
	builds := []e2b.Build{
		{ID: "f", Status: e2b.BuildFailed}, {ID: "e", Status: e2b.BuildWaiting},
		{ID: "d", Status: e2b.BuildReady}, {ID: "c", Status: e2b.BuildReady}, {ID: "b", Status: e2b.BuildReady},
	}
	for name, test := range map[string]struct {
		current, promoted string
		keep              int
		want              string // the builds that lose their content tag
	}{
		"a failed build always goes":         {current: "d", keep: 10, want: "f"},
		"the oldest builds go first":         {current: "d", keep: 2, want: "b f"},
		"an unfinished build stays":          {current: "d", keep: 1, want: "b c f"},
		"an old build that is current":       {current: "b", keep: 1, want: "c f"},
		"an old build that a user's tag has": {current: "d", promoted: "b", keep: 1, want: "c f"},
	} {
		t.Run(name, func(t *testing.T) {
			tags := e2b.Tags{"prod": test.promoted}
			for _, build := range builds {
				tags[ContentTag(strings.Repeat(build.ID, 64))] = build.ID
			}
			var pruned []string
			for _, tag := range staleTags(builds, tags, test.current, test.keep) {
				pruned = append(pruned, tags[tag])
			}
			checkWords(t, "pruned", pruned, test.want)
		})
	}
}

func TestCreateLock(t *testing.T) {
	otherLock := newCreation("app").lock
	for name, test := range map[string]struct {
		atStart, meanwhile []string // other runs' tags, written before and after this run looked
		finished, wins     bool
	}{
		"alone":                           {wins: true},
		"a dead run's lock is taken over": {atStart: []string{otherLock}, wins: true},
		"another run locks first":         {meanwhile: []string{otherLock}},
		"another run has finished":        {finished: true},
	} {
		t.Run(name, func(t *testing.T) {
			b, sim := newTestBuilder(t)
			ref := seed(sim, append(test.atStart, CreatingTag, "candidate")...)
			c := newCreation("app")
			c.resumedTags = maps.Clone(tagsOfApp(sim))
			if err := b.API.AssignTags(t.Context(), ref.TemplateID, ref.BuildID, test.meanwhile); err != nil {
				t.Fatal(err)
			}
			if test.finished {
				if err := b.API.DeleteTags(t.Context(), ref.TemplateID, []string{CreatingTag}); err != nil {
					t.Fatal(err)
				}
			}

			_, err := b.Release(t.Context(), ref, Release{Tags: []string{"prod"}, creation: c})
			if _, lost := errors.AsType[*e2b.ExistsError](err); lost == test.wins || test.wins && err != nil {
				t.Errorf("error: %v", err)
			}
			tags := tagsOfApp(sim)
			if (tags["prod"] != "") != test.wins || (tags[c.lock] != "") != test.wins || test.wins && tags[CreatingTag]+tags[otherLock] != "" {
				t.Errorf("tags: %v", tags)
			}
		})
	}
}
