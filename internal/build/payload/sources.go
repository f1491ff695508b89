package payload

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/layer"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/tempfile"
)

// downloadMode is the mode that Docker gives a file from a URL.
const downloadMode = 0o600

// loader reads the sources of one archive.
type loader struct {
	Packer
	spool *spool
}

func (l loader) load(ctx context.Context, files *recipe.Files) (payload, error) {
	var (
		root   *node
		source string
		err    error
	)
	switch {
	case files.Local != nil:
		return l.loadLocal(ctx, files.Local)
	case files.Download != nil:
		return l.loadDownload(ctx, *files.Download, files.Selection.Chmod)
	case files.Stage == nil:
		source = "the image " + files.Image
		root, err = l.loadImage(ctx, files.Image)
	case files.Stage.FromImage == recipe.Scratch:
		source = "stage " + files.Stage.StageName
		root, err = l.assemble(ctx, files.Stage)
	default:
		source = "stage " + files.Stage.StageName
		root, err = l.fetchStage(ctx, files.Stage, files.Selection)
	}
	if err != nil {
		return payload{}, err
	}
	selected, err := selectFiles(root, files.Selection)
	if err != nil {
		return payload{}, fmt.Errorf("copying from %s: %w", source, err)
	}
	return selected, nil
}

// loadLocal reads back the payload of local files, for a scratch stage.
func (l loader) loadLocal(ctx context.Context, files *layer.Layer) (payload, error) {
	file, err := tempfile.New()
	if err != nil {
		return payload{}, err
	}
	defer file.Close()
	if err := files.WritePayload(ctx, file); err != nil {
		return payload{}, err
	}
	content, err := file.Written()
	if err != nil {
		return payload{}, err
	}
	u := newUnpacker(l.spool)
	if err := u.unpack(ctx, bufio.NewReader(content)); err != nil {
		return payload{}, err
	}
	if tree := u.root.children[layer.PayloadTree]; tree != nil {
		return payload{top: tree, isTree: true}, nil
	}
	if single := u.root.children[layer.PayloadFile]; single != nil {
		return payload{top: single}, nil
	}
	return payload{}, errors.New("the local files are not laid out as a payload")
}

func (l loader) loadImage(ctx context.Context, name string) (*node, error) {
	u := newUnpacker(l.spool)
	u.isImage = true
	return u.root, l.Images.EachLayer(ctx, name, func(content io.Reader) error { return u.unpackCompressed(ctx, content) })
}

func (l loader) loadDownload(ctx context.Context, source recipe.Download, mode string) (payload, error) {
	chmod, err := layer.ParseChmod(mode)
	if err != nil {
		return payload{}, err
	}
	file, err := tempfile.New()
	if err != nil {
		return payload{}, err
	}
	defer file.Close()
	got, err := l.Images.Download(ctx, source, file)
	if err != nil {
		return payload{}, err
	}
	content, err := file.Written()
	if err != nil {
		return payload{}, err
	}
	if source.Unpack {
		// As in Docker, the content decides whether it is an archive, and --chmod does not apply to its members.
		u := newUnpacker(l.spool)
		err := u.unpackCompressed(ctx, io.NewSectionReader(content, 0, content.Size()))
		switch _, unreadable := errors.AsType[damagedError](err); {
		case u.entries == 0 && (err == nil || unreadable):
		case err != nil:
			return payload{}, fmt.Errorf("unpacking %q: %w", got.Name, err)
		default:
			return payload{top: u.root, isTree: true}, nil
		}
	}
	single := &node{kind: kindFile, mode: chmod(downloadMode, false)}
	if !got.Modified.IsZero() {
		single.modified = got.Modified.Unix()
	}
	single.content, err = l.spool.add(ctx, content)
	top := newDirectory()
	top.children[got.Name] = single
	return payload{top: top}, err
}
