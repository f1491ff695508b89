package e2b

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
)

// fetch makes the call and decodes its reply.
func fetch[T any](ctx context.Context, c *Client, call call) (T, error) {
	value, _, err := fetchWithHeader[T](ctx, c, call)
	return value, err
}

func fetchWithHeader[T any](ctx context.Context, c *Client, call call) (value T, header http.Header, err error) {
	got, err := c.exchange(ctx, call)
	if err != nil {
		return value, nil, err
	}
	if json.Unmarshal(got.body, &value) != nil || !hasShape(value) {
		var none T
		return none, nil, foreignReply(call, got)
	}
	return value, got.Header, nil
}

// send makes a call whose reply has no content that the caller needs.
func (c *Client) send(ctx context.Context, call call) error {
	got, err := c.exchange(ctx, call)
	if err != nil {
		return err
	}
	// A proxy's sign-in page or a catch-all route is a 200 too, and must not pass for a deletion.
	isEmpty := len(bytes.TrimSpace(got.body)) == 0
	isE2B := isEmpty || json.Valid(got.body)
	if call.method == http.MethodDelete {
		isE2B = got.StatusCode == http.StatusNoContent || call.deletesWithOK && isEmpty
	}
	if !isE2B {
		return foreignReply(call, got)
	}
	return nil
}

// foreignReply describes a 2xx reply that is not what E2B sends. It leaves out the body, which may hold tokens.
func foreignReply(call call, got reply) error {
	return fmt.Errorf("%s %s answered %d with %d bytes of %q: %w",
		call.method, call.path, got.StatusCode, len(got.body), got.Header.Get("Content-Type"), ErrNotE2B)
}
