package image

import (
	"context"
	_ "crypto/sha256" // The digest package offers only the algorithms that are linked.
	_ "crypto/sha512"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"time"

	"github.com/opencontainers/go-digest"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/layer"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/tempfile"
)

// Downloaded describes a file that came from a URL.
type Downloaded struct {
	// Name is the one that Docker gives it.
	Name string
	// Modified is zero if the server did not say.
	Modified time.Time

	digest digest.Digest
	// source is the URL without its login and query.
	source string
}

// ContentDigest downloads a URL and returns the digest of its content.
func (c *Client) ContentDigest(ctx context.Context, address string) (string, error) {
	return c.contentDigests.get(ctx, lookup{name: address}, func() (string, error) {
		got, err := c.download(ctx, address, digest.SHA256, func() (io.Writer, error) { return io.Discard, nil })
		return got.digest.String(), err
	})
}

// Download replaces the content of file with that of a URL, and checks its digest.
func (c *Client) Download(ctx context.Context, source recipe.Download, file *tempfile.File) (Downloaded, error) {
	want, err := digest.Parse(source.Digest)
	if err != nil {
		return Downloaded{}, errors.New(`the checksum is invalid; write it as "sha256:" and 64 hexadecimal digits in lower case`)
	}
	got, err := c.download(ctx, source.URL, want.Algorithm(), func() (io.Writer, error) { return file, file.Reset() })
	if err == nil && got.digest != want {
		err = fmt.Errorf("the checksum of %s is %s, but %s was expected; if you trust the new content, give its checksum with ADD --checksum, "+
			"or change rebuild_triggers if the ADD has none", got.source, got.digest, want)
	}
	return got, err
}

// download calls restart before each try, for an empty writer.
func (c *Client) download(ctx context.Context, address string, algorithm digest.Algorithm, restart func() (io.Writer, error)) (Downloaded, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || req.URL.Host == "" || req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		return Downloaded{}, errors.New("the URL is invalid; write it as https://host/path")
	}
	got := Downloaded{Name: fileName(req.URL), source: req.URL.Scheme + "://" + req.URL.Host + req.URL.EscapedPath()}
	err = c.retry(ctx, func() error {
		w, err := restart()
		if err != nil {
			return err
		}
		digester := algorithm.Digester()
		got.Modified, err = c.get(req, io.MultiWriter(w, digester.Hash()))
		got.digest = digester.Digest()
		return err
	})
	if err != nil {
		return Downloaded{}, fmt.Errorf("downloading %s: %w", got.source, explain(err, "check the URL, or download the file in a RUN step"))
	}
	return got, nil
}

func (c *Client) get(req *http.Request, w io.Writer) (modified time.Time, err error) {
	resp, err := (&http.Client{Transport: c.downloadTransport()}).Do(req)
	if err != nil {
		return time.Time{}, err
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 != 2 {
		return time.Time{}, newStatusError(resp.Request, resp)
	}
	size, err := io.Copy(w, io.LimitReader(resp.Body, layer.MaxUnpackedSize+1))
	if size > layer.MaxUnpackedSize {
		err = fmt.Errorf("it is larger than %d GiB", layer.MaxUnpackedSize>>30)
	}
	modified, _ = http.ParseTime(resp.Header.Get("Last-Modified")) // The header is optional.
	return modified, err
}

func fileName(address *url.URL) string {
	if base := path.Base(address.Path); base != "." && base != ".." && base != "/" {
		return base
	}
	return "__unnamed__"
}
