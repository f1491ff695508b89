package image

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/opencontainers/go-digest"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/tempfile"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

func TestDownload(t *testing.T) {
	var tries atomic.Int32
	store := serve(t, func(w http.ResponseWriter, req *http.Request) {
		wantNoSecret(t, req)
		if tries.Add(1) == 1 {
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "a reply that is cut off")
			return
		}
		fmt.Fprint(w, "content")
	})
	front := serve(t, func(w http.ResponseWriter, req *http.Request) {
		switch _, password, _ := req.BasicAuth(); {
		case req.URL.Path == "/missing", password != secret:
			http.Error(w, req.URL.String(), http.StatusNotFound)
		case req.URL.Path == "/loop":
			http.Redirect(w, req, "http://ann:"+secret+"@"+req.Host+req.URL.String(), http.StatusFound)
		case req.URL.Path == "/busy":
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			http.Redirect(w, req, store.URL+"/blob", http.StatusFound)
		}
	})
	address := func(path string) string {
		return strings.Replace(front.URL, "//", "//ann:"+secret+"@", 1) + path + "?signature=" + secret
	}
	client, sum := newClient(t, e2b.Config{MaxRetries: 1}), digest.FromString("content").String()
	file, err := tempfile.New()
	must(t, err)
	defer file.Close()

	for path, name := range map[string]string{"/v1/a%20b.txt": "a b.txt", "/dir/": "dir", "": "__unnamed__", "/a/%2e%2e": "__unnamed__"} {
		got, err := client.Download(t.Context(), recipe.Download{URL: address(path), Digest: sum}, file)
		must(t, err)
		written, err := file.Written()
		must(t, err)
		if content, _ := io.ReadAll(written); string(content) != "content" || got.Name != name {
			t.Errorf("%s gave %q, named %q", path, content, got.Name)
		}
	}

	tries.Store(1)
	for range 2 {
		if got, err := client.ContentDigest(t.Context(), address("/a")); err != nil || got != sum || tries.Load() != 2 {
			t.Errorf("digest %s, error %v, %d downloads", got, err, tries.Load()-1)
		}
	}

	other := digest.FromString("other").String()
	_, err = client.Download(t.Context(), recipe.Download{URL: address("/a"), Digest: other}, file)
	wantError(t, err, "checksum", sum, other, front.URL+"/a")
	_, err = client.ContentDigest(t.Context(), address("/missing"))
	wantError(t, err, "404", "check the URL")
	_, err = client.ContentDigest(t.Context(), address("/loop"))
	wantError(t, err, "redirects")
	_, err = client.ContentDigest(t.Context(), address("/busy"))
	if wantError(t, err, "429"); !errors.Is(err, ErrUnavailable) {
		t.Errorf("not unavailable: %v", err)
	}
}
