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

// A template that has CreatingTag is not in any state file, and any create of the same name may
// resume it, because E2B cannot tell a killed run from one that is still working. Several runs can
// therefore reach the end of a create, and E2B has no conditional write to pick a winner.
// The runs use lock tags instead:
//
//  1. A run writes its own lock tag, then reads the tags. It loses if CreatingTag is gone, or if
//     another run wrote a lock after this run began and before this run wrote its own.
//  2. It deletes the locks that existed when it began, assuming that their runs are dead, and checks again.
//  3. It moves the user's tags and deletes CreatingTag. It wins if its lock is still there afterwards.
//
// A run that was wrongly assumed dead finds its lock missing in step 3, so two runs never both win.

var lockTagPattern = regexp.MustCompile(`^tf-lock-[a-z2-7]{26}$`)

func isLockTag(tag string) bool { return lockTagPattern.MatchString(tag) }

// creation is one run's attempt to own a template.
type creation struct {
	name, lock string
	// resumedTags holds the tags that the unfinished template had when this run resumed it. It is nil if the
	// name was free.
	resumedTags e2b.Tags
}

func newCreation(name string) *creation {
	return &creation{name: name, lock: "tf-lock-" + strings.ToLower(rand.Text()[:26])}
}

// publishUnderLock takes the create lock, calls publish and finishes the create. For an update, c is nil
// and it only calls publish.
func (b Builder) publishUnderLock(ctx context.Context, ref e2b.BuildRef, c *creation, publish func() error) error {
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

// takeLock performs steps 1 and 2 of the protocol above.
func (b Builder) takeLock(ctx context.Context, ref e2b.BuildRef, c *creation) error {
	if err := b.API.AssignTags(ctx, ref.TemplateID, ref.BuildID, []string{c.lock}); err != nil {
		return err
	}
	abandoned := slices.DeleteFunc(slices.Sorted(maps.Keys(c.resumedTags)), func(tag string) bool { return !isLockTag(tag) })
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

// finishCreation performs the end of step 3. The create fails if CreatingTag remains, because the next
// create of that name would take the template over.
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
	// Succeed even if the read failed. No apply would resume a template that has lost CreatingTag, so it is
	// safer in state.
	return nil
}

// checkNameWasFree detects a first build request that reached a template which someone else had just
// finished. It then deletes the request's tags, which would mark that template as unfinished.
func (b Builder) checkNameWasFree(ctx context.Context, ref e2b.BuildRef, request e2b.BuildRequest) error {
	ctx, cancel := e2b.WithGracePeriod(ctx)
	defer cancel()
	tags, err := b.API.Tags(ctx, ref.TemplateID)
	if err != nil || !hasTag(tags, isUserTag) {
		return err
	}
	return errors.Join(nameTaken(request.Name, ref.TemplateID), b.API.DeleteTags(ctx, ref.TemplateID, request.Tags))
}

// deleteFailedCreate deletes the template of a failed create, unless another run may still be using it.
func (b Builder) deleteFailedCreate(ctx context.Context, ref e2b.BuildRef, c *creation) error {
	ctx, cancel := e2b.WithGracePeriod(ctx)
	defer cancel()
	template, tags, err := b.read(ctx, ref.TemplateID)
	mayBelongToOtherRun := func(build e2b.Build) bool {
		return build.Status != e2b.BuildFailed && (build.ID != ref.BuildID || c.resumedTags != nil)
	}
	switch {
	case err != nil:
	case tags[CreatingTag] == "":
		return nil
	case hasTag(tags, isUserTag) || hasTag(tags, isLockTag) || slices.ContainsFunc(template.Builds, mayBelongToOtherRun):
		return unfinishedError(ref.TemplateID)
	default:
		err = b.API.DeleteTemplate(ctx, ref.TemplateID)
	}
	if e2b.IgnoreNotFound(err) != nil {
		return fmt.Errorf("\nDeleting the new template failed too: %s%w", err.Error(), unfinishedError(ref.TemplateID))
	}
	return nil
}

func hasTag(tags e2b.Tags, matches func(string) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(tags)), matches)
}
