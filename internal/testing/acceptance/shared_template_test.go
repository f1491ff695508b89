package acceptance_test

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// sharedTemplate is built once for all the tests that need a template but do not manage one.
type sharedTemplate struct {
	once sync.Once
	err  error

	name, id string
	// defaultBuild has the tag "default", and nextBuild has the tag "next".
	defaultBuild, nextBuild string
}

func (a *acceptanceTest) sharedTemplate() *sharedTemplate {
	a.t.Helper()
	a.shared.once.Do(func() { a.shared.err = a.buildSharedTemplate(a.t.Context()) })
	must(a.t, a.shared.err)
	return &a.shared
}

func (s *server) buildSharedTemplate(ctx context.Context) error {
	s.shared.name = uniqueName()
	var builds []e2b.BuildRef
	for _, tag := range []string{"default", "next"} {
		build, err := s.api.RequestBuild(ctx, e2b.BuildRequest{Name: s.shared.name, Tags: []string{tag}, CPUCount: 1, MemoryMB: 512})
		if err != nil {
			return err
		}
		s.shared.id = build.TemplateID
		if err := s.api.StartBuild(ctx, build, e2b.BuildStart{FromImage: baseImage}); err != nil {
			return err
		}
		builds = append(builds, build)
	}
	s.shared.defaultBuild, s.shared.nextBuild = builds[0].BuildID, builds[1].BuildID
	for _, build := range builds {
		if err := s.awaitBuild(ctx, build); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) awaitBuild(ctx context.Context, build e2b.BuildRef) error {
	for {
		progress, err := s.api.BuildProgress(ctx, build, 0)
		switch {
		case err != nil:
			return err
		case progress.Status == e2b.BuildReady:
			return nil
		case progress.Status == e2b.BuildFailed:
			return fmt.Errorf("the build of the shared template failed: %+v", progress.Reason)
		}
		time.Sleep(time.Second)
	}
}

func (s *server) deleteSharedTemplate(ctx context.Context) error {
	if s.shared.id == "" {
		return nil
	}
	return s.api.DeleteTemplate(ctx, s.shared.id)
}
