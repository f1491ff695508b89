package e2b

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// E2B makes a named snapshot's template before it takes the snapshot, and keeps it when that fails.
// Such a leftover is in no list, and blocks the name until it is deleted.

// nameHolder is the template that has a name.
type nameHolder struct {
	exists bool
	tags   Tags
	// template is zero while a cached miss hides the name from the alias route.
	template TemplateDetail
}

// holderOf asks the alias route only for a name that exists, since E2B caches that route's misses.
func (c *Client) holderOf(ctx context.Context, name string) (nameHolder, error) {
	tags, err := c.Tags(ctx, name)
	if err != nil {
		return nameHolder{}, IgnoreNotFound(err)
	}
	holder := nameHolder{exists: true, tags: tags}
	id, err := c.ResolveTemplate(ctx, name)
	if err != nil {
		return holder, IgnoreNotFound(err)
	}
	if holder.template, err = c.Template(ctx, id); err != nil {
		return nameHolder{}, IgnoreNotFound(err)
	}
	return holder, nil
}

func (h nameHolder) isHidden() bool { return h.exists && h.template.ID == "" }

func (h nameHolder) hasOnlyAPendingTag() bool {
	for tag := range h.tags {
		if !strings.HasPrefix(tag, pendingTagPrefix) {
			return false
		}
	}
	return len(h.tags) == 1
}

// isLeftover is true only of a failed snapshot that this provider asked for, and that nobody has added to.
func (h nameHolder) isLeftover() bool {
	return h.hasOnlyAPendingTag() && len(h.template.Builds) == 1 && h.template.Builds[0].Status == BuildFailed
}

// awaitHolder is holderOf for a name that is known to be taken. It outlasts a cached miss.
func (c *Client) awaitHolder(ctx context.Context, name string) (nameHolder, error) {
	const cacheLife, interval = 5 * time.Minute, 5 * time.Second
	for waited := time.Duration(0); ; waited += interval {
		holder, err := c.holderOf(ctx, name)
		if err != nil || holder.template.ID != "" || waited > cacheLife {
			return holder, err
		}
		tflog.Info(ctx, "Waiting for E2B to show what a failed snapshot left", map[string]any{"name": name})
		if err := Sleep(ctx, interval); err != nil {
			return holder, err
		}
	}
}

// freeSnapshotName deletes a leftover of an earlier run. Any other holder of the name gives an ExistsError.
func (c *Client) freeSnapshotName(ctx context.Context, name string) error {
	holder, err := c.holderOf(ctx, name)
	if err == nil && holder.isHidden() {
		holder, err = c.awaitHolder(ctx, name)
	}
	if err == nil && holder.isLeftover() {
		return c.DeleteTemplate(ctx, holder.template.ID)
	}
	return c.nameTaken(ctx, name, holder, err)
}

// afterFailure returns the snapshot's full name if it was taken all the same. If not, it frees the name.
func (p *pendingSnapshot) afterFailure(ctx context.Context, failure error) (fullName string, err error) {
	p.failures++
	graceful, cancel := WithGracePeriod(ctx)
	defer cancel()
	holder, err := p.awaitOutcome(graceful, LooksAfter(failure, false))

	// E2B may hide the name from every route, and each retry in that time would leave another template.
	// A first failure may have left nothing, and only a second one shows that the name is blocked.
	nameIsBlocked := errors.Is(failure, ErrSnapshotFailed) && p.failures > 1
	if err == nil && !holder.exists && nameIsBlocked {
		holder, err = p.awaitHolder(ctx, p.name)
	}
	build, _ := holder.template.Build(holder.tags[p.tag])
	switch _, hasOurTag := holder.tags[p.tag]; {
	case err != nil:
	case build.Status == BuildReady:
		return holder.template.FullName(p.name), nil
	case holder.isLeftover():
		err = p.DeleteTemplate(graceful, holder.template.ID)
	case hasOurTag && len(holder.tags) == 1 && holder.isHidden():
		err = p.DeleteTemplate(graceful, p.name)
	case hasOurTag && build.Status == BuildFailed:
		err = p.DeleteTags(graceful, holder.template.ID, []string{p.tag})
	case hasOurTag:
		err = errors.New("E2B has not finished it")
	}
	if err != nil {
		return "", fmt.Errorf("the unfinished snapshot %s may remain. If it failed, the next apply removes it: %w", p.name, err)
	}
	return "", nil
}

// awaitOutcome looks for the snapshot's build a few times, and follows one that is in progress.
func (p *pendingSnapshot) awaitOutcome(ctx context.Context, looks int) (nameHolder, error) {
	const looksInProgress = 14 // about 75 seconds, and E2B allows a snapshot 70
	for look := 1; ; look++ {
		holder, err := p.holderOf(ctx, p.name)
		build, found := holder.template.Build(holder.tags[p.tag])
		if found {
			looks = looksInProgress
		}
		if err != nil || build.Status == BuildReady || build.Status == BuildFailed || look >= looks {
			return holder, err
		}
		if err := Sleep(ctx, Backoff(look-1)); err != nil {
			return holder, err
		}
	}
}

// BuildAddedToSnapshot returns the ID of a build that is newer than the snapshot's known ones, or "".
// A build with nothing but a pending tag does not count: an unanswered request of the provider's made it.
func (c *Client) BuildAddedToSnapshot(ctx context.Context, snapshot TemplateDetail, known ...string) (string, error) {
	newer := snapshot.Builds
	if at := slices.IndexFunc(newer, func(build Build) bool { return slices.Contains(known, build.ID) }); at >= 0 {
		newer = newer[:at]
	}
	if len(newer) == 0 {
		return "", nil
	}
	tags, err := c.Tags(ctx, snapshot.ID)
	if err != nil {
		return "", err
	}
	for _, build := range newer {
		own := tags.Of(build.ID)
		if len(own) != 1 || !strings.HasPrefix(own[0], pendingTagPrefix) {
			return build.ID, nil
		}
	}
	return "", nil
}
