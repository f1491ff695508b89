package builder

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// A template that has CreatingTag is in no state, and any create of its name may carry it on:
// E2B cannot tell a run that was killed from one that is still at work. So several runs can
// reach the end of a create, and E2B has no conditional write to pick one. They use lock tags:
//
//  1. A run writes a lock tag of its own, and reads the tags. It loses if CreatingTag is gone,
//     or if another run has written a lock since this one began and before this one's.
//  2. It deletes the locks that were there when it began, whose runs it takes for dead, and checks again.
//  3. It moves the user's tags and deletes CreatingTag. It wins if its lock is then still there.
//
// A run that was wrongly taken for dead finds that out in step 3, so two runs never both win.

var lockTagPattern = regexp.MustCompile(`^tf-lock-[a-z2-7]{26}$`)

func isLockTag(tag string) bool { return lockTagPattern.MatchString(tag) }

// creation is one run's attempt to own a template.
type creation struct {
	name, lock string
	// found holds the tags of the unfinished template that the run carries on. It is nil if the name was free.
	found e2b.Tags
}

func newCreation(name string) *creation {
	return &creation{name: name, lock: "tf-lock-" + strings.ToLower(rand.Text()[:26])}
}

// asOwner runs publish under the lock, and finishes the create. An update, whose creation is nil, needs neither.
func (b Builder) asOwner(ctx context.Context, ref e2b.BuildRef, c *creation, publish func() error) error {
	if c == nil {
		return publish()
	}
	err := b.takeLock(ctx, ref, c)
	if err == nil {
		err = publish()
	}
	if err == nil {
		err = b.finishCreation(ctx, ref.TemplateID, c)
	}
	// After any other failure the lock stays, to show the next create that the template is unfinished.
	if _, lost := errors.AsType[*e2b.ExistsError](err); lost {
		// A lock that remains is deleted by the next create or update.
		_ = b.API.DeleteTags(e2b.WithoutRetries(ctx), ref.TemplateID, []string{c.lock})
	}
	return err
}

// takeLock is steps 1 and 2.
func (b Builder) takeLock(ctx context.Context, ref e2b.BuildRef, c *creation) error {
	if err := b.API.AssignTags(ctx, ref.TemplateID, ref.BuildID, []string{c.lock}); err != nil {
		return err
	}
	abandoned := slices.DeleteFunc(slices.Sorted(maps.Keys(c.found)), func(tag string) bool { return !isLockTag(tag) })
	if err := b.checkLock(ctx, ref.TemplateID, c, abandoned); err != nil || len(abandoned) == 0 {
		return err
	}
	if err := b.API.DeleteTags(ctx, ref.TemplateID, abandoned); err != nil {
		return err
	}
	return b.checkLock(ctx, ref.TemplateID, c, abandoned)
}

func (b Builder) checkLock(ctx context.Context, templateID string, c *creation, abandoned []string) error {
	tags, err := b.API.TagsOldestFirst(ctx, templateID)
	if err != nil {
		return err
	}
	first := slices.IndexFunc(tags, func(tag string) bool { return isLockTag(tag) && !slices.Contains(abandoned, tag) })
	if !slices.Contains(tags, CreatingTag) || first < 0 || tags[first] != c.lock {
		return nameTaken(c.name, templateID)
	}
	return nil
}

// finishCreation is the end of step 3. While the mark remains the create fails, since the next create would take the template over.
func (b Builder) finishCreation(ctx context.Context, templateID string, c *creation) error {
	deleteErr := b.API.DeleteTags(ctx, templateID, []string{CreatingTag})
	tags, err := b.API.Tags(ctx, templateID)
	switch {
	case errors.Is(err, e2b.ErrNotFound):
		return err
	case err == nil && tags[c.lock] == "":
		return nameTaken(c.name, templateID)
	case tags[CreatingTag] != "" && deleteErr != nil:
		return fmt.Errorf("removing the tag %s: %w", CreatingTag, deleteErr)
	}
	// Also after a failed read: no apply would carry on a template that has lost the mark, so it is safer in state.
	return nil
}

// checkNameWasFree undoes a first build request that reached a template which someone
// had finished in the meantime. The request would have marked that template as unfinished.
func (b Builder) checkNameWasFree(ctx context.Context, ref e2b.BuildRef, request e2b.BuildRequest) error {
	ctx, cancel := e2b.WithGracePeriod(ctx)
	defer cancel()
	tags, err := b.API.Tags(ctx, ref.TemplateID)
	if err != nil || !hasTag(tags, isUserTag) {
		return err
	}
	return errors.Join(nameTaken(request.Name, ref.TemplateID), b.API.DeleteTags(ctx, ref.TemplateID, request.Tags))
}

// abandon deletes the template of a failed create, unless another run may still make something of it.
func (b Builder) abandon(ctx context.Context, ref e2b.BuildRef, c *creation) error {
	ctx, cancel := e2b.WithGracePeriod(ctx)
	defer cancel()
	template, tags, err := b.read(ctx, ref.TemplateID)
	mayBeAnothers := func(build e2b.Build) bool {
		return build.Status != e2b.BuildFailed && (build.ID != ref.BuildID || c.found != nil)
	}
	switch {
	case err != nil:
	case tags[CreatingTag] == "":
		return nil
	case hasTag(tags, isUserTag) || hasTag(tags, isLockTag) || slices.ContainsFunc(template.Builds, mayBeAnothers):
		return unfinished(ref.TemplateID)
	default:
		err = b.API.DeleteTemplate(ctx, ref.TemplateID)
	}
	if e2b.IgnoreNotFound(err) != nil {
		return fmt.Errorf("\nDeleting the new template failed too: %s%w", err.Error(), unfinished(ref.TemplateID))
	}
	return nil
}

func hasTag(tags e2b.Tags, matches func(string) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(tags)), matches)
}
