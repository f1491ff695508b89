package payload

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

var builtStage = &recipe.Recipe{FromImage: "base", StageName: "build"}

// oneSandbox stands for every stage.
type oneSandbox struct{ Sandbox }

func (s oneSandbox) WithSandbox(_ context.Context, _ *recipe.Recipe, use func(Sandbox) error) error {
	return use(s.Sandbox)
}

// cannedSandbox runs nothing. It announces one archive, and serves its downloads in turn.
type cannedSandbox struct {
	archive   []byte
	downloads []io.Reader
}

func (s *cannedSandbox) Run(context.Context, string) (string, error) {
	return fmt.Sprintf("a greeting\nexported %d %x", len(s.archive), sha256.Sum256(s.archive)), nil
}

func (s *cannedSandbox) Open(context.Context, string) (io.ReadCloser, error) {
	next := s.downloads[0]
	s.downloads = s.downloads[1:]
	return io.NopCloser(next), nil
}

func TestOnlyAWholeExportIsPacked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		archive := slices.Concat(tarOf(t, "./out/", "./out/first"), make([]byte, 1024), tarOf(t, "./out/second"))
		fetch := func(downloads ...io.Reader) ([]string, error) {
			packer := Packer{Stages: oneSandbox{&cannedSandbox{archive, downloads}}}
			return pack(t, packer, &recipe.Files{Stage: builtStage, Selection: from("/out")})
		}
		errLost := errors.New("the sandbox is gone")
		for name, spoiled := range map[string]func() io.Reader{
			"empty":               func() io.Reader { return bytes.NewReader(nil) },
			"cut between entries": func() io.Reader { return bytes.NewReader(archive[:1536]) },
			"cut in a file":       func() io.Reader { return bytes.NewReader(archive[:1027]) },
			"changed": func() io.Reader {
				return bytes.NewReader(slices.Concat(archive[:1024], []byte("x"), archive[1025:]))
			},
			"lost": func() io.Reader { return io.MultiReader(bytes.NewReader(archive[:1027]), iotest.ErrReader(errLost)) },
		} {
			got, err := fetch(spoiled(), bytes.NewReader(archive))
			wantListing(t, got, err, "tree/", "tree/first: ./out/first", "tree/second: ./out/second")

			_, err = fetch(spoiled(), spoiled(), spoiled())
			wantError(t, err, "stage build: its files did not arrive whole")
			if errors.Is(err, errLost) != (name == "lost") {
				t.Errorf("%s has the wrong cause: %v", name, err)
			}
		}
	})
}
