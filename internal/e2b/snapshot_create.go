package e2b

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// snapshotResumeSeconds is how long a paused source would run if this process died before pausing it again.
const snapshotResumeSeconds = 600

// Snapshot is a snapshot that was just taken.
type Snapshot struct {
	BuildRef
	FullName string
	// CleanupErr is what went wrong without harming the snapshot.
	CleanupErr error
}

// CreateSnapshot takes exactly one snapshot of a sandbox, which is resumed and paused again
// if need be. The name may be empty; one that is taken gives an ExistsError.
// A LostError about the source may come with a snapshot that works.
func (c *Client) CreateSnapshot(ctx context.Context, sandboxID, name string) (Snapshot, error) {
	// Two at once could also mistake each other's result for their own.
	defer c.Lock(sandboxID)()

	take := c.takeNamelessSnapshot
	if name != "" {
		if err := c.freeSnapshotName(ctx, name); err != nil {
			return Snapshot{}, err
		}
		take = func(ctx context.Context, sandboxID string) (Snapshot, error) {
			return c.takeNamedSnapshot(ctx, sandboxID, name)
		}
	}
	var made Snapshot
	err := c.WhileRunning(ctx, sandboxID, snapshotResumeSeconds, func(Connection) (err error) {
		made, err = take(ctx, sandboxID)
		return err
	})
	if _, lost := errors.AsType[*LostError](err); !lost && made.BuildID != "" {
		made.CleanupErr, err = errors.Join(made.CleanupErr, err), nil
	}
	return made, err
}

func (c *Client) postSnapshot(ctx context.Context, sandboxID, name string) (ListedSnapshot, error) {
	type request struct {
		Name string `json:"name,omitempty"`
	}
	return fetch[ListedSnapshot](ctx, c, call{
		method: http.MethodPost, path: route("/sandboxes/%s/snapshots", sandboxID),
		body: request{name}, subject: "sandbox", unrepeatable: true,
	})
}

// takeSnapshot returns the snapshot's team/name or ID. After an unclear failure, find gives that, or "" if
// there is no snapshot. A snapshot is returned even if an error about its source follows.
func (c *Client) takeSnapshot(ctx context.Context, sandboxID, name string, find func(context.Context, error) (string, error)) (string, error) {
	run, err := c.Sandbox(ctx, sandboxID)
	if err != nil {
		return "", err
	}
	var made string
	err = c.carryOut(ctx, save{
		run: run,
		send: func(ctx context.Context) error {
			listed, err := c.postSnapshot(ctx, sandboxID, name)
			made = listed.Template()
			return err
		},
		check: func(ctx context.Context, failure error) (taken bool, err error) {
			made, err = find(ctx, failure)
			return made != "", err
		},
	})
	return made, err
}

// takeNamelessSnapshot knows its snapshot, after a lost reply, as the sandbox's only new one.
func (c *Client) takeNamelessSnapshot(ctx context.Context, sandboxID string) (Snapshot, error) {
	known, err := c.namelessSnapshots(ctx, sandboxID, nil)
	// Without the filter a snapshot can still be taken, though not found after a lost reply.
	if err != nil && !errors.Is(err, ErrFilterIgnored) {
		return Snapshot{}, err
	}
	var unanswered error // a try that E2B may yet finish
	id, sourceErr := c.takeSnapshot(ctx, sandboxID, "", func(ctx context.Context, failure error) (string, error) {
		// Nothing marks a nameless snapshot as ours, so it pays to wait for a late one rather than take a second.
		id, _, err := LookFor(ctx, LooksAfter(failure, true), func(ctx context.Context) (string, bool, error) {
			added, err := c.namelessSnapshots(ctx, sandboxID, known)
			if len(added) > 1 {
				err = fmt.Errorf("the sandbox has several new snapshots, so import the right one: %v", added)
			}
			return strings.Join(added, ""), len(added) == 1, err
		})
		if err != nil {
			return "", fmt.Errorf("%w, and looking for the result failed: %s", ErrOutcomeUnknown, err.Error())
		}
		if id == "" && MayBeInFlight(failure) {
			unanswered = failure
		}
		return id, nil
	})
	if id == "" {
		return Snapshot{}, sourceErr
	}

	ctx, cancel := WithGracePeriod(ctx)
	defer cancel()
	tags, err := c.Tags(ctx, id)
	if err == nil && tags[DefaultTag] == "" {
		err = fmt.Errorf("E2B gave snapshot %s no build to launch", id)
	}
	if err != nil {
		return Snapshot{}, errors.Join(sourceErr, err, leftBehind(id, c.DeleteTemplate(ctx, id)))
	}
	made := Snapshot{BuildRef: BuildRef{id, tags[DefaultTag]}}
	if unanswered != nil {
		made.CleanupErr = fmt.Errorf("an earlier try may yet leave a second snapshot of sandbox %s, which e2b_snapshots would list: %w", sandboxID, unanswered)
		if twins, _ := c.namelessSnapshots(ctx, sandboxID, append(known, id)); len(twins) > 0 {
			made.CleanupErr = fmt.Errorf("a try whose reply was lost may have left the snapshots %v; delete them unless they are someone else's", twins)
		}
	}
	return made, sourceErr
}

func (c *Client) namelessSnapshots(ctx context.Context, sandboxID string, except []string) (ids []string, err error) {
	snapshots, err := Collect(c.Snapshots(ctx, SnapshotFilter{SandboxID: sandboxID}), 0)
	for _, snapshot := range snapshots {
		if len(snapshot.Names) == 0 && !slices.Contains(except, snapshot.Template()) {
			ids = append(ids, snapshot.Template())
		}
	}
	return ids, err
}

func leftBehind(snapshot string, cleanUpErr error) error {
	if cleanUpErr == nil {
		return nil
	}
	return fmt.Errorf("the unfinished snapshot %s remains, so import or delete it: %w", snapshot, cleanUpErr)
}
