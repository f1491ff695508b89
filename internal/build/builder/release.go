package builder

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// Release verifies a ready build, moves the user's tags to it and tidies up.
// It writes only what differs, so it may be repeated. With an empty BuildID,
// as for an imported template that was never built, it sets only Public.
func (b Builder) Release(ctx context.Context, ref e2b.BuildRef, release Release) (Outcome, error) {
	template, tags, err := b.read(ctx, ref.TemplateID)
	if err != nil {
		return Outcome{}, err
	}
	build, _ := template.Build(ref.BuildID)
	moves := release.tagsToMove(tags, ref.BuildID)
	if err := release.check(ref, build, tags, moves); err != nil {
		return Outcome{}, err
	}
	if !release.AlreadyVerified || len(moves) > 0 {
		if err := b.verify(ctx, ref, release); err != nil {
			return Outcome{}, err
		}
	}
	if err := ctx.Err(); err != nil {
		return Outcome{}, err
	}

	// From here on an interrupt must not part what E2B has from what state is told.
	ctx, cancel := e2b.WithGracePeriod(ctx)
	defer cancel()
	untag, spared := release.tagsToDelete(Inspection{Template: template, Tags: tags})
	publish := func() error {
		if template.Public != release.Public {
			if err := b.API.SetTemplatePublic(ctx, ref.TemplateID, release.Public); err != nil {
				return err
			}
		}
		if err := b.API.AssignTags(ctx, ref.TemplateID, ref.BuildID, moves); err != nil {
			return err
		}
		return b.API.DeleteTags(ctx, ref.TemplateID, untag)
	}
	if err := b.asOwner(ctx, ref, release.creation, publish); err != nil {
		return Outcome{}, err
	}
	template.Public = release.Public
	return Outcome{template, build, spared, b.prune(ctx, ref, release)}, nil
}

// tagsToDelete spares the pending ones: each may be all that holds an older build, which it still launches.
func (r Release) tagsToDelete(seen Inspection) (untag, spared []string) {
	pending := seen.PendingTags()
	for _, tag := range r.Untag {
		if slices.Contains(pending, tag) {
			spared = append(spared, tag)
		} else {
			untag = append(untag, tag)
		}
	}
	return untag, spared
}

func (r Release) check(ref e2b.BuildRef, build e2b.Build, tags e2b.Tags, moves []string) error {
	if build.Status != e2b.BuildReady && (ref.BuildID != "" || len(moves) > 0) {
		return fmt.Errorf("template %s has no ready build %q to tag; plan again", ref.TemplateID, ref.BuildID)
	}
	var keepsATag bool
	for tag, buildID := range tags {
		keepsATag = keepsATag || buildID == ref.BuildID && !slices.Contains(r.Untag, tag)
	}
	switch {
	case r.creation != nil && tags[CreatingTag] == "":
		return nameTaken(r.creation.name, ref.TemplateID)
	case ref.BuildID != "" && len(r.Untag) > 0 && len(moves) == 0 && !keepsATag:
		return fmt.Errorf("removing %s would leave build %s without a tag, and E2B would lose it for good; keep one tag",
			strings.Join(r.Untag, ", "), ref.BuildID)
	}
	return nil
}

func (b Builder) read(ctx context.Context, templateID string) (e2b.TemplateDetail, e2b.Tags, error) {
	tags, err := b.API.Tags(ctx, templateID)
	if err != nil {
		return e2b.TemplateDetail{}, nil, err
	}
	template, err := b.API.Template(ctx, templateID)
	return template, tags, err
}

func (r Release) tagsToMove(tags e2b.Tags, buildID string) []string {
	moves := slices.DeleteFunc(slices.Clone(r.Tags), func(tag string) bool { return buildID != "" && tags[tag] == buildID })
	// Without its content tag, a build would be lost with the user's last one.
	if content := ContentTag(r.ContentHash); r.ContentHash != "" && tags[content] == "" {
		moves = append(moves, content)
	}
	return moves
}

// prune reads the tags anew, since another pipeline may have promoted an old build during verify.
func (b Builder) prune(ctx context.Context, ref e2b.BuildRef, release Release) error {
	if release.ContentHash == "" {
		return nil
	}
	template, tags, err := b.read(ctx, ref.TemplateID)
	if err != nil {
		return err
	}
	delete(tags, ContentTag(release.ContentHash))
	return b.API.DeleteTags(ctx, ref.TemplateID, staleTags(template.Builds, tags, ref.BuildID, release.KeepBuilds))
}

// staleTags picks the provider's tags that are no longer needed. builds is newest first.
func staleTags(builds []e2b.Build, tags e2b.Tags, current string, keep int) []string {
	needed := map[string]bool{current: true}
	contentTags := map[string][]string{current: nil}
	for _, tag := range slices.Sorted(maps.Keys(tags)) {
		if buildID := tags[tag]; IsContentTag(tag) {
			contentTags[buildID] = append(contentTags[buildID], tag)
		} else if isUserTag(tag) {
			needed[buildID] = true
		}
	}

	var stale []string
	ready := 0
	for _, build := range builds {
		own, ours := contentTags[build.ID]
		if ours && build.Status == e2b.BuildReady {
			ready++
		}
		surplus := build.Status == e2b.BuildReady && ready > keep
		if !needed[build.ID] && (surplus || build.Status == e2b.BuildFailed) {
			stale = append(stale, own...)
		}
	}
	for tag := range tags {
		if tag == CreatingTag || isLockTag(tag) {
			stale = append(stale, tag)
		}
	}
	return stale
}
