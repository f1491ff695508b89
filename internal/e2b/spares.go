package e2b

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	// spareWait is how long to wait for the result of a create after a gateway has given up on it.
	spareWait = 30 * time.Second
	// spareLimit is the age at which an attempt is forgotten. No server works on a request for that long.
	spareLimit = 15 * time.Minute
)

// SpareKind is a kind of object that E2B lets a repeated create make twice.
type SpareKind string

const (
	SpareSandbox SpareKind = "sandbox"
	SpareWebhook SpareKind = "webhook"
	SpareAPIKey  SpareKind = "API key"
)

// Spares tracks the attempts of a create that got no answer. The server may still carry
// each of them out, and so make a spare object. Its JSON form is kept in private state.
type Spares struct {
	Kind SpareKind `json:"kind"`
	// KeptID is the object that the create returned, if any.
	KeptID   string    `json:"kept_id,omitempty"`
	Attempts []Attempt `json:"attempts"`
	// Found holds the IDs that the latest FindSpares saw.
	Found []string `json:"found,omitempty"`

	// Removed holds the IDs of the spares that were deleted.
	Removed []string `json:"-"`
	// Err is why the latest search or removal is incomplete.
	Err error `json:"-"`
}

// Attempt is one request to create an object, which makes at most one.
type Attempt struct {
	// Marker identifies the object: a sandbox's CreateIDKey, a key's name, or the digest of a webhook's settings.
	Marker  string    `json:"marker"`
	EndedAt time.Time `json:"ended_at"`
	// InFlight is false if the server itself reported the failure, and so has stopped working on it.
	InFlight bool `json:"in_flight,omitempty"`
}

// MayAppear reports whether the server may still be working on an attempt.
func (s Spares) MayAppear() bool {
	return slices.ContainsFunc(s.Attempts, func(a Attempt) bool { return a.InFlight })
}

// Describe tells a person how to recognise a spare.
func (s Spares) Describe() string {
	markers := strings.Join(s.markers(), " or ")
	switch s.Kind {
	case SpareSandbox:
		return "a sandbox whose metadata has " + CreateIDKey + "=" + markers
	case SpareAPIKey:
		return "an API key named " + markers
	default:
		return "a webhook with the same name and settings"
	}
}

func (s Spares) markers() (markers []string) {
	for _, attempt := range s.Attempts {
		if !slices.Contains(markers, attempt.Marker) {
			markers = append(markers, attempt.Marker)
		}
	}
	return markers
}

// record notes an attempt, unless the server certainly did not act on it.
func (s *Spares) record(marker string, now time.Time, err error) {
	if err == nil || MayHaveActed(err) {
		s.Attempts = append(s.Attempts, Attempt{Marker: marker, EndedAt: now, InFlight: err != nil && MayBeInFlight(err)})
	}
}

// settle forgets the latest attempt with the marker, whose object is accounted for.
func (s *Spares) settle(marker string) {
	for i, attempt := range slices.Backward(s.Attempts) {
		if attempt.Marker == marker {
			s.Attempts = slices.Concat(s.Attempts[:i], s.Attempts[i+1:])
			return
		}
	}
}

// keep notes the object that the create returns, which is never a spare.
func (s *Spares) keep(id, marker string) {
	s.KeptID = id
	s.settle(marker)
}

// FindSpares looks for spares without deleting them. It fills in Found, and forgets attempts that are too old to make anything.
func (c *Client) FindSpares(ctx context.Context, s Spares) Spares {
	return c.eachMarker(ctx, s, func(s *Spares, _ string, ids []string) error {
		s.Found = append(s.Found, ids...)
		return nil
	})
}

// RemoveSpares deletes the spares that exist. It goes ahead after an interrupt or a timeout.
func (c *Client) RemoveSpares(ctx context.Context, s Spares) Spares {
	ctx, cancel := WithGracePeriod(ctx)
	defer cancel()
	return c.eachMarker(ctx, s, func(s *Spares, marker string, ids []string) error {
		others := slices.DeleteFunc(slices.Clone(s.Attempts), func(a Attempt) bool { return a.Marker == marker })
		if len(ids) > len(s.Attempts)-len(others) {
			s.Attempts = others
			return fmt.Errorf("%s look alike, and some are copies that Terraform did not make, so none was removed. Delete the one that nothing uses",
				strings.Join(ids, " and "))
		}
		for _, id := range ids {
			if err := c.deleteSpare(ctx, s.Kind, id); err != nil {
				return fmt.Errorf("deleting %s: %w", id, err)
			}
			s.Removed = append(s.Removed, id)
			s.settle(marker)
		}
		return nil
	})
}

// AwaitSpares is like RemoveSpares, but also waits for attempts that are still in flight.
// It is for a failed create, which leaves no state in which to record them.
func (c *Client) AwaitSpares(ctx context.Context, s Spares) Spares {
	const interval = 2 * time.Second
	isRecent := func(a Attempt) bool { return a.InFlight && c.Now().Sub(a.EndedAt) < spareWait }
	for waited := time.Duration(0); ; waited += interval {
		s = c.RemoveSpares(ctx, s)
		if s.Err != nil || waited >= spareWait || !slices.ContainsFunc(s.Attempts, isRecent) || Sleep(ctx, interval) != nil {
			return s
		}
	}
}

// eachMarker searches by each marker, and calls handle with the objects that have it.
func (c *Client) eachMarker(ctx context.Context, s Spares, handle func(s *Spares, marker string, ids []string) error) Spares {
	s.Found, s.Err = nil, nil
	for _, marker := range s.markers() {
		ids, err := c.marked(ctx, s, marker)
		if err != nil {
			s.Err = errors.Join(s.Err, err)
			break
		}
		if len(ids) > 0 {
			s.Err = errors.Join(s.Err, handle(&s, marker, ids))
			continue
		}
		s.Attempts = slices.DeleteFunc(slices.Clone(s.Attempts), func(a Attempt) bool {
			return a.Marker == marker && c.Now().Sub(a.EndedAt) > spareLimit
		})
	}
	return s
}

// marked returns the objects that have the marker, apart from those kept or removed.
func (c *Client) marked(ctx context.Context, s Spares, marker string) (ids []string, err error) {
	switch s.Kind {
	case SpareSandbox:
		ids, err = c.markedSandboxes(ctx, marker)
	case SpareWebhook:
		// Settings can be copied, so a webhook made long after the attempts is someone else's.
		ids, err = c.markedWebhooks(ctx, marker, s.Attempts[len(s.Attempts)-1].EndedAt.Add(spareLimit))
	case SpareAPIKey:
		ids, err = c.markedKeys(ctx, marker)
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == s.KeptID || slices.Contains(s.Removed, id) }), err
}

func (c *Client) deleteSpare(ctx context.Context, kind SpareKind, id string) error {
	switch kind {
	case SpareSandbox:
		return c.Kill(ctx, id)
	case SpareWebhook:
		return c.DeleteWebhook(ctx, id)
	default:
		return c.DeleteAPIKey(ctx, id)
	}
}

// idsWhere returns the IDs of the items that match.
func idsWhere[T identified](list []T, matches func(T) bool) (ids []string) {
	for _, item := range list {
		if matches(item) {
			ids = append(ids, item.identity())
		}
	}
	return ids
}
