package recipe

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/layer"
)

// copyInstruction is what COPY and ADD have in common. It lacks --link, which
// changes only how Docker caches.
type copyInstruction struct {
	instructions.SourcesAndDest
	from, chown, chmod, checksum string
	exclude                      []string
	isAdd, parents               bool
	// Without --unpack, ADD unpacks the archives of the context and not those that it downloads.
	unpack, unpackDownloads bool
}

func (d *dockerfile) compileCopy(ctx context.Context, c *instructions.CopyCommand) error {
	return d.compileTransfer(ctx, copyInstruction{
		SourcesAndDest: c.SourcesAndDest, from: c.From, chown: c.Chown, chmod: c.Chmod, exclude: c.ExcludePatterns, parents: c.Parents,
	})
}

func (d *dockerfile) compileAdd(ctx context.Context, c *instructions.AddCommand) error {
	return d.compileTransfer(ctx, copyInstruction{
		SourcesAndDest: c.SourcesAndDest, isAdd: true, chown: c.Chown, chmod: c.Chmod, checksum: c.Checksum, exclude: c.ExcludePatterns,
		unpack: c.Unpack == nil || *c.Unpack, unpackDownloads: c.Unpack != nil && *c.Unpack,
	})
}

func (d *dockerfile) compileTransfer(ctx context.Context, c copyInstruction) error {
	written := slices.Clone(c.SourcePaths)
	if err := d.expandCopy(&c); err != nil {
		return err
	}
	t, err := d.transferFor(c)
	if err != nil {
		return err
	}
	if c.from != "" && len(c.SourcePaths) > 0 {
		if err := d.compileCopyFrom(ctx, c, t); err != nil {
			return err
		}
		c.SourcePaths = nil
	}
	for i, source := range c.SourcePaths {
		if !remoteSource.MatchString(source) {
			d.report(d.gatherSource(ctx, c, source, written[i], t))
			continue
		}
		// Sources replace one another in the order written, so copy what has been gathered first.
		d.report(d.copy(ctx, t))
		d.report(d.compileDownload(ctx, c, word{written[i], source, d.scope}, t))
		if t, err = d.transferFor(c); err != nil {
			return err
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

func (d *dockerfile) gatherSource(ctx context.Context, c copyInstruction, source, written string, t *transfer) error {
	if c.isAdd && IsUnknown(source) {
		return nil // it may be a URL, which needs no context
	}
	if skip, err := d.skipUnknownCopy(source, written); skip {
		return err
	}
	if err := c.gather(ctx, d.context, source, t); err != nil {
		return d.copyProblem(written, err)
	}
	return nil
}

// expandCopy resolves the instruction's variables in place.
func (d *dockerfile) expandCopy(c *copyInstruction) (err error) {
	for _, flag := range []*string{&c.chown, &c.chmod, &c.checksum} {
		if *flag, err = d.expand(*flag); err != nil {
			return err
		}
	}
	if err := c.Expand(d.expand); err != nil {
		return err
	}
	if err := c.ExpandRaw(d.expandHeredoc); err != nil {
		return err
	}
	return d.checkChecksum(*c)
}

// transferFor returns an empty transfer with the instruction's destination and flags.
func (d *dockerfile) transferFor(c copyInstruction) (*transfer, error) {
	owner, err := parseAccount(withDefaultUser(c.chown))
	if err != nil {
		return nil, d.origin.problem("Invalid --chown", "%v.", err)
	}
	t, err := d.newTransfer(c.DestPath, owner, c.chmod)
	if err != nil {
		return nil, err
	}
	t.keepOwners, t.mayOverwrite = c.chown == "", true
	if c.chown != "" { // not owner's text: a stage from scratch knows 0, but not root
		t.chown = strings.TrimSuffix(withDefaultUser(c.chown), ":")
	}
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
