package envd

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/shell"
)

// WriteFile makes or overwrites a file, and its parents, owned by the sandbox's default user.
func (a Agent) WriteFile(ctx context.Context, path, content string) error {
	a = a.hiding(content)
	// Multipart, since older agents take no raw body.
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, err := form.CreateFormFile("file", "file")
	if err != nil {
		return err
	}
	if _, err := io.WriteString(part, content); err != nil {
		return err
	}
	if err := form.Close(); err != nil {
		return err
	}

	query := url.Values{"path": {path}}
	if user := a.user(""); user != "" {
		query.Set("username", user)
	}
	return a.api.Retry(ctx, isTransient, func() error {
		header := http.Header{"Content-Type": {form.FormDataContentType()}}
		resp, err := a.post(ctx, "/files?"+query.Encode(), header, bytes.NewReader(body.Bytes()))
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		// The agent lists what it wrote. A proxy's sign-in page is a 200 too.
		if start, _ := io.ReadAll(io.LimitReader(resp.Body, 1)); string(start) != "[" {
			return fmt.Errorf("writing a file: %w", e2b.ErrNotE2B)
		}
		return nil
	})
}

// RemoveFiles removes files, whoever owns them. Missing ones are no error.
func (a Agent) RemoveFiles(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return a.Run(ctx, Command{Script: "rm -f -- " + shell.Join(paths), User: "root"})
}
