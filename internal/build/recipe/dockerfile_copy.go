package recipe

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/layer"
)

// remoteSource matches a URL, or a git address such as git@host:path.
var remoteSource = regexp.MustCompile(`^((https?|git|ssh)://|[\w.-]+@[\w.-]+:)`)

// copyInstruction is what COPY and ADD have in common. It lacks --link, which
// changes only how Docker caches.
type copyInstruction struct {
	instructions.SourcesAndDest
	chown, chmod    string
	exclude         []string
	parents, unpack bool
}

func (d *dockerfile) compileCopy(ctx context.Context, c *instructions.CopyCommand) error {
	if c.From != "" {
		return d.origin.problem("COPY --from is not supported",
			"E2B builds one chain of stages, and cannot copy out of another stage or image. Build and push the image with Docker and use from_image, or make the files in this stage.")
	}
	return d.compileTransfer(ctx, copyInstruction{
		SourcesAndDest: c.SourcesAndDest, chown: c.Chown, chmod: c.Chmod, exclude: c.ExcludePatterns, parents: c.Parents,
	})
}

func (d *dockerfile) compileAdd(ctx context.Context, c *instructions.AddCommand) error {
	if c.Checksum != "" {
		return d.remoteProblem()
	}
	return d.compileTransfer(ctx, copyInstruction{
		SourcesAndDest: c.SourcesAndDest, chown: c.Chown, chmod: c.Chmod, exclude: c.ExcludePatterns, unpack: c.Unpack == nil || *c.Unpack,
	})
}

func (d *dockerfile) remoteProblem() error {
	return d.origin.problem("Remote sources are not supported",
		"a URL, a git repository and --checksum cannot be used here. Fetch it in a RUN with curl or git clone, or put the file in the context.")
}

func (d *dockerfile) compileTransfer(ctx context.Context, c copyInstruction) error {
	written := slices.Clone(c.SourcePaths)
	t, err := d.expandTransfer(&c)
	if err != nil {
		return err
	}
	for i, source := range c.SourcePaths {
		if remoteSource.MatchString(source) {
			return d.remoteProblem()
		}
		isUnknown, err := d.skipUnknownCopy(source, written[i])
		if err != nil {
			return err
		}
		if isUnknown {
			continue
		}
		if err := c.gather(ctx, d.context, source, t); err != nil {
			return d.copyProblem(written[i], err)
		}
	}
	for _, heredoc := range c.SourceContents {
		name := path.Base(path.Join("/", heredoc.Path))
		if name == "/" {
			return d.origin.problem("Invalid Dockerfile", "a heredoc's marker must be usable as a file name, such as EOF.")
		}
		if err := t.addText(name, heredoc.Data); err != nil {
			return d.copyProblem("", err)
		}
	}
	return d.copy(ctx, t)
}

// expandTransfer resolves the instruction's variables in place.
func (d *dockerfile) expandTransfer(c *copyInstruction) (*transfer, error) {
	chown, err := d.expand(c.chown)
	if err != nil {
		return nil, err
	}
	chmod, err := d.expand(c.chmod)
	if err != nil {
		return nil, err
	}
	if err := c.Expand(d.expand); err != nil {
		return nil, err
	}
	if err := c.ExpandRaw(d.expandHeredoc); err != nil {
		return nil, err
	}
	owner, err := parseAccount(withDefaultUser(chown))
	if err != nil {
		return nil, d.origin.problem("Invalid --chown", "%v.", err)
	}
	t, err := d.newTransfer(c.DestPath, owner, chmod)
	if err != nil {
		return nil, err
	}
	t.keepOwners, t.mayOverwrite = chown == "", true
	return t, nil
}

func (c copyInstruction) gather(ctx context.Context, files *layer.Context, source string, t *transfer) error {
	filter := layer.Filter{Exclude: c.exclude}
	if c.parents {
		// Directories are kept from the "/./" on, or from the context's root.
		base, kept, found := strings.Cut(source, "/./")
		if !found {
			base, kept = "/", source
		}
		if !layer.HasWildcard(source) {
			if _, err := files.Lookup(source); err != nil {
				return err
			}
		}
		source, filter.Include = base, []string{path.Join("/", kept)[1:]}
	}
	sources, err := files.Glob(source)
	if err != nil {
		return err
	}
	return t.add(ctx, sources, filter, c.unpack)
}
