package recipe

import (
	"context"
	"net/url"
	"regexp"
	"strings"
)

var (
	// remoteSource matches a URL, or a git address such as git@host:path.
	remoteSource = regexp.MustCompile(`^((https?|git|ssh)://|[\w.-]+@[\w.-]+:)`)
	webSource    = regexp.MustCompile(`^https?://`)
	sha256Digest = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)
)

// compileDownload compiles one source of an ADD that is not in the context.
func (d *dockerfile) compileDownload(ctx context.Context, c copyInstruction, source word, t *transfer) error {
	address, err := url.Parse(source.value)
	switch {
	case !webSource.MatchString(source.value) || err == nil && strings.HasSuffix(address.Path, ".git"):
		return d.origin.problem("Git sources are not supported",
			"a repository cannot be a source here. Fetch it in a RUN with git clone, or put its files in the context.")
	case !c.isAdd:
		return d.origin.problem("COPY cannot download", "a URL can be a source of ADD only. Write ADD instead.")
	case err != nil || address.Host == "":
		return d.origin.problem("Invalid URL", "write it as https://host/path, and check that each variable in it has a value.")
	}
	download := &Download{URL: source.value, Digest: c.checksum, Unpack: c.unpackDownloads}
	if download.Digest == "" {
		if download.Digest, err = d.contentDigest(ctx, source.value); err != nil {
			return d.remoteProblem("Cannot read the URL", source, err)
		}
	}
	d.noteUnknown(download.Digest)
	return d.emitFiles(&Files{Download: download, Selection: Selection{Chmod: c.chmod, Exclude: c.exclude}}, t)
}

func (d *dockerfile) contentDigest(ctx context.Context, address string) (string, error) {
	if d.spec.Remote == nil {
		return "", errNoRemote
	}
	return d.spec.Remote.ContentDigest(ctx, address)
}

func (d *dockerfile) checkChecksum(c copyInstruction) error {
	switch {
	case c.checksum == "" || IsUnknown(c.checksum):
		return nil
	case len(c.SourcePaths) != 1 || !remoteSource.MatchString(c.SourcePaths[0]) && !IsUnknown(c.SourcePaths[0]):
		return d.origin.problem("Invalid --checksum", "it goes with one source, which is a URL. Remove it, or give the URL an ADD of its own.")
	case webSource.MatchString(c.SourcePaths[0]) && !sha256Digest.MatchString(c.checksum):
		return d.origin.problem("Invalid --checksum", `write "sha256:" and the 64 hexadecimal digits, in lower case, that sha256sum prints.`)
	}
	return nil
}
