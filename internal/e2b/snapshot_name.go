package e2b

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
)

// pendingTagPrefix starts the tag that a named snapshot has until the name proves to be its own.
const pendingTagPrefix = "tf-snapshot-"

// CheckSnapshotName gives an ExistsError if a snapshot or a template has the name.
// What a failed snapshot left does not count, since CreateSnapshot removes it.
func (c *Client) CheckSnapshotName(ctx context.Context, name string) error {
	holder, err := c.holderOf(ctx, name)
	if err == nil && (holder.isLeftover() || holder.isHidden()) {
		return nil
	}
	return c.nameTaken(ctx, name, holder, err)
}

// nameTaken turns the results of holderOf into an ExistsError, or nil if the name is free.
func (c *Client) nameTaken(ctx context.Context, name string, holder nameHolder, err error) error {
	switch {
	case errors.Is(err, ErrNotOwner):
		return &ExistsError{Kind: "public template", Name: name}
	case err != nil || !holder.exists:
		return err
	case holder.isHidden():
		return &ExistsError{Kind: "template", Name: name}
	}
	return c.NameTakenBy(ctx, name, holder.template.ID)
}

// NameTakenBy gives the ExistsError that says whether a name's holder is a snapshot or a template.
func (c *Client) NameTakenBy(ctx context.Context, name, holderID string) error {
	holder, err := c.Template(ctx, holderID)
	if err != nil {
		return err
	}
	isSnapshot, err := c.IsSnapshot(ctx, holder.Template)
	switch {
	case err != nil:
		return err
	case isSnapshot:
		return &ExistsError{"snapshot", name, holderID}
	}
	return &ExistsError{"template", name, holderID}
}

// pendingSnapshot is a named snapshot under a tag of its own. E2B adds a snapshot to whichever template
// has the name; that way, losing a race for the name changes nothing that anyone launches.
type pendingSnapshot struct {
	*Client
	name, tag string
	failures  int
}

func (c *Client) takeNamedSnapshot(ctx context.Context, sandboxID, name string) (Snapshot, error) {
	pending := &pendingSnapshot{Client: c, name: name, tag: pendingTagPrefix + strings.ToLower(rand.Text())}
	tagged := Reference(name, pending.tag)
	fullName, sourceErr := c.takeSnapshot(ctx, sandboxID, tagged, pending.afterFailure)
	if fullName == "" {
		return Snapshot{}, sourceErr
	}

	ctx, cancel := WithGracePeriod(ctx)
	defer cancel()
	ref, isOurs, err := pending.inspect(ctx)
	if err == nil && !isOurs {
		err = c.NameTakenBy(ctx, name, ref.TemplateID)
	}
	if err == nil {
		err = c.AssignTags(ctx, ref.TemplateID, ref.BuildID, []string{DefaultTag})
	}
	if err != nil {
		return Snapshot{}, errors.Join(sourceErr, err, leftBehind(tagged, pending.withdraw(ctx)))
	}
	made := Snapshot{BuildRef: ref, FullName: fullName}
	if err := c.DeleteTags(ctx, ref.TemplateID, []string{pending.tag}); err != nil {
		made.CleanupErr = fmt.Errorf("the spare tag %s remains: %w", pending.tag, err)
	}
	return made, sourceErr
}

// inspect finds the snapshot's build, and whether nobody else has a claim to its template.
func (p *pendingSnapshot) inspect(ctx context.Context) (ref BuildRef, isOurs bool, err error) {
	if ref.TemplateID, err = p.ResolveTemplate(ctx, p.name); err != nil {
		return ref, false, err
	}
	tags, err := p.Tags(ctx, ref.TemplateID)
	if ref.BuildID = tags[p.tag]; ref.BuildID == "" {
		return ref, false, err
	}
	contested := false
	for tag, buildID := range tags {
		if buildID != ref.BuildID && !strings.HasPrefix(tag, pendingTagPrefix) {
			return ref, false, nil
		}
		contested = contested || buildID != ref.BuildID
	}
	if !contested {
		return ref, true, nil
	}
	// Of several pending snapshots, the first keeps the name.
	template, err := p.Template(ctx, ref.TemplateID)
	return ref, len(template.Builds) > 0 && template.Builds[len(template.Builds)-1].ID == ref.BuildID, err
}

// withdraw deletes the snapshot's own template, or else just its build, which goes with its only tag.
func (p *pendingSnapshot) withdraw(ctx context.Context) error {
	ref, isOurs, err := p.inspect(ctx)
	switch {
	case err != nil:
		return IgnoreNotFound(err)
	case isOurs:
		return p.DeleteTemplate(ctx, ref.TemplateID)
	}
	return p.DeleteTags(ctx, ref.TemplateID, []string{p.tag})
}
