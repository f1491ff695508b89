package builds_test

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/shell"
)

// tree is every file of a template, by absolute path.
type tree map[string]entry

type entry struct {
	metadata
	// content is a file's text or a link's target. It is set only if hasContent is.
	content    string
	hasContent bool
}

type metadata struct {
	// mode is as stat gives it, with the type.
	mode, uid, gid int
	size, modified int64
}

const (
	typeBits    = 0o170000
	typeDir     = 0o040000
	typeRegular = 0o100000
	typeSymlink = 0o120000
)

func (m metadata) is(fileType int) bool { return m.mode&typeBits == fileType }

// listScript works with GNU's tools and with BusyBox's. No file name holds two slashes, so they can end an entry.
// It leaves out the kernel's folders, and those that every boot empties.
const listScript = `find / \( -path /proc -o -path /sys -o -path /dev -o -path /run -o -path /tmp \) -prune -o -exec stat -c '%f %u %g %s %Y %n //' {} +`

// readTree lists all files, and reads the content of those that wanted chooses.
func (s sandbox) readTree(wanted func(path string, m metadata) bool) tree {
	s.t.Helper()
	files := tree{}
	var toRead []string
	for line := range strings.SplitSeq(strings.TrimSuffix(s.outputAsRoot(listScript), " //\n"), " //\n") {
		var m metadata
		numbers, relative, _ := strings.Cut(line, " /")
		_, err := fmt.Sscanf(numbers, "%x %d %d %d %d", &m.mode, &m.uid, &m.gid, &m.size, &m.modified)
		must(s.t, err)
		path := "/" + relative
		files[path] = entry{metadata: m}
		if (m.is(typeRegular) || m.is(typeSymlink)) && (alwaysRead(path) || wanted(path, m)) {
			toRead = append(toRead, "."+path)
		}
	}
	s.readContents(files, toRead)
	return files
}

func alwaysRead(path string) bool {
	return path == "/etc/passwd" || path == "/etc/group" || strings.HasPrefix(path, "/etc/skel/")
}

func (s sandbox) readContents(files tree, paths []string) {
	s.t.Helper()
	archive := tar.NewReader(strings.NewReader(s.outputAsRoot("tar -cf - " + quoteForTar(paths))))
	absolute := func(name string) string { return "/" + strings.TrimPrefix(name, "./") }
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		must(s.t, err)
		text, err := io.ReadAll(archive)
		must(s.t, err)

		e := files[absolute(header.Name)]
		e.content, e.hasContent = string(text)+header.Linkname, true
		if header.Typeflag == tar.TypeLink {
			e.content = files[absolute(header.Linkname)].content
		}
		files[absolute(header.Name)] = e
	}
}

// quoteForTar tells GNU tar, which alone would do so, not to read backslashes in the names as escapes.
func quoteForTar(paths []string) string {
	return `$(tar --help 2>&1 | grep -o -m1 -e --no-unquote) ` + shell.Join(paths)
}

// baselines maps an image's digest to its baselineOnce.
var baselines sync.Map

type baselineOnce struct {
	sync.Mutex
	files tree
}

// baseline returns the files of a template that has no steps. Whatever differs from them is the doing of a build's steps.
func (r *rig) baseline(imageName string) tree {
	r.t.Helper()
	image := r.pushed[imageName]
	stored, _ := baselines.LoadOrStore(image.Digest, &baselineOnce{})
	once, _ := stored.(*baselineOnce)
	once.Lock()
	defer once.Unlock()
	if once.files == nil {
		// What E2B's own phases write has another time in each build, so only its content can be compared.
		once.files = r.launch(r.buildWithNoSteps(image.Name), nil).readTree(func(_ string, m metadata) bool {
			return m.modified >= testsStarted.Unix()
		})
	}
	return once.files
}

var testsStarted = time.Now()

func (r *rig) buildWithNoSteps(image string) (template string) {
	r.t.Helper()
	ctx := r.t.Context()
	ref, err := r.api.RequestBuild(ctx, e2b.BuildRequest{Name: "baseline", Tags: []string{"default"}, CPUCount: 2, MemoryMB: 1024})
	must(r.t, err)
	must(r.t, r.api.StartBuild(ctx, ref, e2b.BuildStart{FromImage: image, Steps: []e2b.BuildStep{}}))
	for ; ; time.Sleep(50 * time.Millisecond) {
		progress, err := r.api.BuildProgress(ctx, ref, 0)
		must(r.t, err)
		switch progress.Status {
		case e2b.BuildReady:
			return ref.TemplateID
		case e2b.BuildFailed:
			r.t.Fatalf("a build of %s with no steps failed: %+v", image, progress)
		}
	}
}

// accounts is /etc/passwd or /etc/group, split into lines and fields.
type accounts [][]string

func (files tree) accounts(path string) accounts {
	var lines accounts
	for line := range strings.Lines(files[path].content) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) > 3 {
			lines = append(lines, fields)
		}
	}
	return lines
}

// find returns the first line with that name or ID, or nil.
func (a accounts) find(nameOrID string) []string {
	for _, fields := range a {
		if fields[0] == nameOrID || fields[2] == nameOrID {
			return fields
		}
	}
	return nil
}

// id returns the ID of a name. A number stands for itself.
func (a accounts) id(name string) string {
	if fields := a.find(name); fields != nil {
		return fields[2]
	}
	return name
}
