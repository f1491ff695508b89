package envd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// ReadFile streams a file to w, as root. A reply that breaks off is requested again, and w gets each
// byte once, so the file must not change meanwhile.
func (a Agent) ReadFile(ctx context.Context, path string, w io.Writer) error {
	read := call{
		method: http.MethodGet, pathAndQuery: "/files?" + url.Values{"path": {path}, "username": {"root"}}.Encode(),
		// A compressed reply has no length, so one that the agent cuts short would look complete.
		header:    http.Header{"Accept-Encoding": {"identity"}},
		retryable: isTransient, downloads: true,
	}
	destination := &resumedWriter{w: w}
	return a.send(ctx, read, func(resp *http.Response) error {
		if encoding := resp.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
			return fmt.Errorf("reading a file: a proxy before the sandbox's agent encoded it as %q", encoding)
		}
		_, err := io.CopyN(io.Discard, resp.Body, destination.written)
		if err == nil {
			_, err = io.Copy(destination, resp.Body)
		}
		if err != nil && !errors.Is(err, destination.err) {
			return e2b.NewConnectionError(resp.Request.URL, err)
		}
		return err
	})
}

// resumedWriter remembers how far it got, and tells its own failure from that of a connection.
type resumedWriter struct {
	w       io.Writer
	written int64
	err     error
}

func (r *resumedWriter) Write(p []byte) (n int, err error) {
	n, r.err = r.w.Write(p)
	r.written += int64(n)
	return n, r.err
}
