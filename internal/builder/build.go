package builder

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// claimed is the build that holds a job's content tag.
type claimed struct {
	e2b.BuildRef
	status   e2b.BuildStatus
	uploaded bool
}

// build returns a ready build of the job's content. An empty templateID means a create.
// Beside an error, the returned TemplateID says whether a template now exists.
func (b Builder) build(ctx context.Context, job Job, templateID string) (e2b.BuildRef, error) {
	build, err := e2b.WaitForRoom(ctx, func() (claimed, error) { return b.claim(ctx, job, templateID) })
	for err == nil {
		err = b.finish(ctx, job, build)
		failed, ok := errors.AsType[*BuildError](err)
		if !ok || !failed.wasCancelled() {
			break
		}
		// A rival with the same content is as good as our own build. Asking
		// for a new one instead would cancel the rival's in turn.
		var rival claimed
		if rival, err = b.lookUp(ctx, job, build.TemplateID); err == nil && (rival.BuildID == "" || rival.BuildID == build.BuildID) {
			return e2b.BuildRef{}, fmt.Errorf("build %s: %w", build.BuildID, ErrDisplaced)
		}
		build = rival
	}
	return build.BuildRef, err
}

// claim finds the build of this content, or requests one.
func (b Builder) claim(ctx context.Context, job Job, templateID string) (claimed, error) {
	found, err := b.claimOnce(ctx, job, templateID)
	if e2b.HasStatus(err, http.StatusForbidden, "already used") {
		// Another run made the template a moment before us.
		return b.claimOnce(ctx, job, templateID)
	}
	return found, err
}

func (b Builder) claimOnce(ctx context.Context, job Job, templateID string) (claimed, error) {
	request := e2b.BuildRequest{
		Name: job.Name, Tags: []string{ContentTag(job.Content.Hash())},
		CPUCount: job.Content.CPUCount, MemoryMB: job.Content.MemoryMB, MinFreeDiskMB: job.Content.MinFreeDiskMB,
	}
	known := templateID
	if templateID == "" {
		var err error
		if known, err = b.UnfinishedTemplate(ctx, job.Name); err != nil {
			return claimed{}, err
		}
		request.Tags = append(request.Tags, CreatingTag)
	}
	if known != "" {
		if found, err := b.lookUp(ctx, job, known); err != nil || found.BuildID != "" {
			return found, err
		}
	}

	// A requested build counts against the quota, so where it can, the upload goes first.
	if templateID != "" {
		if err := b.upload(ctx, templateID, job.Content.Recipe.Steps); err != nil {
			return claimed{}, err
		}
		// A rival may have got there meanwhile, and a request would cancel or double its build.
		if found, err := b.lookUp(ctx, job, templateID); err != nil || found.BuildID != "" {
			return found, err
		}
	}
	ref, err := b.API.RequestBuild(ctx, request)
	if err == nil && templateID != "" && ref.TemplateID != templateID {
		return claimed{}, fmt.Errorf("the name %q now belongs to template %s, not to %s; remove the resource from state and import %[2]s",
			job.Name, ref.TemplateID, templateID)
	}
	return claimed{ref, e2b.BuildWaiting, templateID != ""}, err
}

// UnfinishedTemplate returns the ID of the interrupted create under that name,
// "" if the name is free, or an *e2b.ExistsError.
func (b Builder) UnfinishedTemplate(ctx context.Context, name string) (string, error) {
	id, err := b.API.OwnTemplateID(ctx, name)
	if err != nil || id == "" {
		return "", err
	}
	tags, err := b.API.Tags(ctx, id)
	if err != nil {
		return "", e2b.IgnoreNotFound(err)
	}
	if _, creating := tags[CreatingTag]; creating {
		return id, nil
	}
	if taken, ok := errors.AsType[*e2b.ExistsError](b.API.NameTakenBy(ctx, name, id)); ok {
		return "", taken
	}
	return "", nameTaken(name, id)
}

// lookUp leaves BuildID empty when the content has no build, or only a failed one.
func (b Builder) lookUp(ctx context.Context, job Job, templateID string) (claimed, error) {
	build, err := b.BuildOf(ctx, templateID, job.Content.Hash())
	if err != nil || build.ID == "" || build.Status == e2b.BuildFailed {
		return claimed{BuildRef: e2b.BuildRef{TemplateID: templateID}}, err
	}
	tflog.Info(ctx, "Found a build of this content", map[string]any{"build_id": build.ID, "status": build.Status})
	return claimed{BuildRef: e2b.BuildRef{TemplateID: templateID, BuildID: build.ID}, status: build.Status}, nil
}

// finish takes a build from wherever it stands to ready. A waiting one may be
// an interrupted run's or a rival's: the content is the same, so either may start it.
func (b Builder) finish(ctx context.Context, job Job, build claimed) error {
	switch build.status {
	case e2b.BuildReady:
		return nil
	case e2b.BuildWaiting:
		if err := b.launch(ctx, job, build); err != nil {
			return launchError{err}
		}
	}
	return b.await(ctx, job, build.BuildRef)
}

func (b Builder) launch(ctx context.Context, job Job, build claimed) error {
	recipe := job.Content.Recipe
	if !build.uploaded {
		if err := b.upload(ctx, build.TemplateID, recipe.Steps); err != nil {
			return err
		}
	}
	start := e2b.BuildStart{
		FromImage: recipe.FromImage, FromTemplate: recipe.FromTemplate, Registry: job.Registry,
		StartCmd: recipe.StartCmd, ReadyCmd: recipe.ReadyCmd, Force: job.SkipCache, Secrets: recipe.Secrets,
	}
	for _, step := range recipe.Steps {
		sent := e2b.BuildStep{Type: step.Type, Args: step.Args}
		if step.Layer != nil {
			sent.FilesHash = step.Layer.Hash()
		}
		start.Steps = append(start.Steps, sent)
	}
	return b.API.StartBuild(ctx, build.BuildRef, start)
}
