package payload

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/lower"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/shell"
)

const (
	// exportDirectory holds the archives in a stage's sandbox. It is on the disk, which /tmp may not be.
	exportDirectory = "/var/lib/terraform-e2b-export"
	// maxFetches is how often the download of an archive may break off.
	maxFetches = 3
)

var (
	//go:embed export.sh
	exportFunctions string

	// exportSummary finds the script's output among whatever a login profile prints.
	exportSummary = regexp.MustCompile(`exported (\d+ [0-9a-f]{64})`)
	// plainClass is a character class that means the same to bash as to Docker.
	plainClass = regexp.MustCompile(`^\[([0-9A-Za-z](-[0-9A-Za-z])?)+\]`)

	// leftOut is what a stage's sandbox has and the stage does not: the kernel's files, E2B's and the provider's.
	leftOut = append([]string{
		"/proc", "/sys", "/dev", "/usr/bin/envd", "/run/e2b", "/run/systemd", exportDirectory,
	}, lower.OwnPaths...)

	errIncomplete = errors.New("its files did not arrive whole")
)

// fetchStage returns the part of a built stage's file system that a selection can reach.
func (l loader) fetchStage(ctx context.Context, stage *recipe.Recipe, selection recipe.Selection) (root *node, err error) {
	err = l.Stages.WithSandbox(ctx, stage, func(sandbox Sandbox) (err error) {
		if root, err = l.export(ctx, sandbox, selection); err != nil {
			return fmt.Errorf("copying from stage %s: %w", stage.StageName, err)
		}
		return nil
	})
	return root, err
}

func (l loader) export(ctx context.Context, sandbox Sandbox, selection recipe.Selection) (*node, error) {
	archive := exportDirectory + "/" + rand.Text()
	output, err := sandbox.Run(ctx, exportScript(archive, selection))
	if err != nil {
		return nil, fmt.Errorf("packing its files, which needs as much free disk as they take (min_free_disk_mb gives more): %w", err)
	}
	// This only makes room for other exports, since the sandbox is thrown away.
	defer func() { _, _ = sandbox.Run(ctx, "/bin/rm -f "+archive) }()
	summary := exportSummary.FindStringSubmatch(output)
	if summary == nil {
		return nil, errors.New("the command that packs its files gave no size and digest; check that no login profile of the stage ends the shell")
	}
	for fetches := 1; ; fetches++ {
		root, err := l.fetchExport(ctx, sandbox, archive, summary[1])
		if fetches == maxFetches || !errors.Is(err, errIncomplete) || e2b.Sleep(ctx, e2b.Backoff(fetches)) != nil {
			return root, e2b.WithCancellation(ctx, err)
		}
	}
}

// fetchExport unpacks an archive, and checks it against the summary of its size and digest.
func (l loader) fetchExport(ctx context.Context, sandbox Sandbox, archive, summary string) (*node, error) {
	body, err := sandbox.Open(ctx, archive)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	var size byteCounter
	hash := sha256.New()
	u := newUnpacker(l.spool)
	err = u.unpackAll(ctx, bufio.NewReaderSize(io.TeeReader(body, io.MultiWriter(hash, &size)), bufferSize))
	switch failure, unreadable := errors.AsType[damagedError](err); {
	case unreadable:
		// The cause tells the caller whether the sandbox is lost.
		return nil, fmt.Errorf("%w (%w); apply again", errIncomplete, failure.cause)
	case err != nil:
		return nil, err
	case fmt.Sprintf("%d %x", size, hash.Sum(nil)) != summary:
		return nil, fmt.Errorf("%w (their size or digest is wrong); apply again", errIncomplete)
	}
	return u.root, nil
}

// unpackAll adds archives that follow each other, with zeros between them.
func (u *unpacker) unpackAll(ctx context.Context, archives *bufio.Reader) error {
	for {
		next, err := archives.ReadByte()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return damaged(ctx, err)
		case next != 0:
			_ = archives.UnreadByte() // It cannot fail after ReadByte.
			if err := u.unpack(ctx, archives); err != nil {
				return err
			}
		}
	}
}

// exportScript returns the script that packs at least what a selection takes, at its place in the stage.
func exportScript(archive string, selection recipe.Selection) string {
	lines := []string{exportFunctions, shell.Join(append([]string{"leave_out"}, leftOut...))}
	for _, text := range selection.Sources {
		s := parseSource(text, selection.Parents)
		words := []string{"visit", "", "follow", s.base}
		for _, wildcard := range s.wildcards {
			words = append(words, "match", bashPattern(wildcard))
		}
		words = append(words, "follow", "")
		for _, name := range segments(s.keep) {
			// These can match across directories, so all that is below is taken.
			if strings.Contains(name, "**") || strings.Contains(name, "[^") || strings.HasPrefix(name, "!") {
				break
			}
			words = append(words, "match", bashPattern(name))
		}
		lines = append(lines, shell.Join(words))
	}
	return strings.Join(append(lines, shell.Join([]string{"pack", archive})), "\n")
}

// bashPattern returns a pattern that matches every name that Docker's pattern does, and maybe more.
// Bash compares bytes where Docker compares characters, and reads classes differently.
func bashPattern(pattern string) string {
	var out strings.Builder
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; c {
		case '*':
			out.WriteByte('*')
		case '?':
			out.WriteString("?*")
		case '[':
			class := plainClass.FindString(pattern[i:])
			if class == "" {
				return out.String() + "*"
			}
			out.WriteString(class)
			i += len(class) - 1
		case '\\':
			// Docker reads a backslash as an escape in some patterns, and as itself in others.
			return out.String() + "*"
		case '(', ')', '|':
			out.WriteString(`\` + string(c))
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}
