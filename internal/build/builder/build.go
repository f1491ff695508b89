package builder

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// claimed is the build that holds a job's content tag.
type claimed struct {
	e2b.BuildRef
	status   e2b.BuildStatus
	uploaded bool
}

// build returns a ready build of the job's content. claim finds or requests that build.
// Beside an error, the returned TemplateID says whether a template now exists.
func (b Builder) build(ctx context.Context, job Job, claim func() (claimed, error)) (e2b.BuildRef, error) {
	build, err := e2b.WaitForQuota(ctx, claim)
	for err == nil {
		err = b.finish(ctx, job, build)
		failed, ok := errors.AsType[*BuildError](err)
		if !ok || !failed.cancelled {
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

// claimNew finds or requests the build of a create.
func (b Builder) claimNew(ctx context.Context, job Job, c *creation) (claimed, error) {
	found, err := b.claimNewOnce(ctx, job, c)
	if errors.Is(err, e2b.ErrNameJustTaken) {
		// Another run made the template a moment before us.
		return b.claimNewOnce(ctx, job, c)
	}
	return found, err
}

func (b Builder) claimNewOnce(ctx context.Context, job Job, c *creation) (claimed, error) {
	id, tags, err := b.findUnfinished(ctx, job.Name)
	if err != nil {
		return claimed{}, err
	}
	request := job.buildRequest()
	if c.found = tags; id != "" {
		if found, err := b.lookUp(ctx, job, id); err != nil || found.BuildID != "" {
			return found, err
		}
		// CreatingTag is not sent again: another run may have finished the template by now.
		ref, err := b.API.RequestBuild(ctx, request)
		if err != nil || ref.TemplateID == id {
			return claimed{BuildRef: ref, status: e2b.BuildWaiting}, err
		}
		// The template was deleted meanwhile, so that request made a new one, which needs the mark.
		c.found = nil
	}
	request.Tags = append(request.Tags, CreatingTag)
	ref, err := b.API.RequestBuild(ctx, request)
	if err == nil {
		err = b.checkNameWasFree(ctx, ref, request)
	}
	return claimed{BuildRef: ref, status: e2b.BuildWaiting}, err
}

// claimExisting finds or requests the build of an update.
func (b Builder) claimExisting(ctx context.Context, job Job, templateID string) (claimed, error) {
	if found, err := b.lookUp(ctx, job, templateID); err != nil || found.BuildID != "" {
		return found, err
	}
	// A requested build counts against the quota, so the upload goes first.
	if err := b.upload(ctx, templateID, job.Content.Recipe.Steps); err != nil {
		return claimed{}, err
	}
	// A rival may have got there meanwhile, and a request would cancel or double its build.
	if found, err := b.lookUp(ctx, job, templateID); err != nil || found.BuildID != "" {
		return found, err
	}
	ref, err := b.API.RequestBuild(ctx, job.buildRequest())
	if err == nil && ref.TemplateID != templateID {
		return claimed{}, fmt.Errorf("the name %q now belongs to template %s, not to %s; remove the resource from state and import %[2]s",
			job.Name, ref.TemplateID, templateID)
	}
	return claimed{BuildRef: ref, status: e2b.BuildWaiting, uploaded: true}, err
}

func (j Job) buildRequest() e2b.BuildRequest {
	return e2b.BuildRequest{
		Name: j.Name, Tags: []string{ContentTag(j.Content.Hash())},
		CPUCount: j.Content.CPUCount, MemoryMB: j.Content.MemoryMB, MinFreeDiskMB: j.Content.MinFreeDiskMB,
	}
}

// UnfinishedTemplate returns the ID of the interrupted create under that name,
// "" if the name is free, or an *e2b.ExistsError.
func (b Builder) UnfinishedTemplate(ctx context.Context, name string) (string, error) {
	id, _, err := b.findUnfinished(ctx, name)
	return id, err
}

func (b Builder) findUnfinished(ctx context.Context, name string) (string, e2b.Tags, error) {
	id, err := b.API.OwnTemplateID(ctx, name)
	if err != nil || id == "" {
		return "", nil, err
	}
	tags, err := b.API.Tags(ctx, id)
	if err != nil {
		return "", nil, e2b.IgnoreNotFound(err)
	}
	// A create moves the user's tags only under a lock. Without one, the template is
	// finished, and a request that E2B carried out late has put the mark back.
	finished := hasTag(tags, isUserTag) && !hasTag(tags, isLockTag)
	if _, creating := tags[CreatingTag]; creating && !finished {
		return id, tags, nil
	}
	if taken, ok := errors.AsType[*e2b.ExistsError](b.API.NameTakenBy(ctx, name, id)); ok {
		return "", nil, taken
	}
	return "", nil, nameTaken(name, id)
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
