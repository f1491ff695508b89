package guest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"path"
	"strings"
)

// MaxText is the size up to which a file's content is kept.
const MaxText = 16 << 10

// Kind is a type of file.
type Kind string

// The kinds of file.
const (
	Regular   Kind = "file"
	Directory Kind = "directory"
	Symlink   Kind = "symlink"
)

// File is an entry of a machine's file tree.
type File struct {
	Kind Kind
	// Mode holds the Unix permission bits, such as 0o644 or 0o4755.
	Mode uint32
	// Owner is "user:group" as given to chown. Names are not looked up.
	Owner string
	// Text is the content, or empty when Size is above MaxText.
	Text   string
	Size   int64
	SHA256 string
	// Target is where a symlink points.
	Target string
}

// Files returns the files that differ from the stock image, by absolute
// path. As in Debian, /bin, /lib and /sbin are links into /usr.
func (m *Machine) Files() map[string]File {
	stock, files := stockTree(), maps.Clone(m.files)
	maps.DeleteFunc(files, func(name string, f File) bool { return stock[name] == f })
	return files
}

// Lstat returns the entry at an absolute path, following links in its parents.
func (m *Machine) Lstat(name string) (File, bool) {
	f, ok := m.files[m.files.locate(name)]
	return f, ok
}

// Stat is Lstat that follows a final link too.
func (m *Machine) Stat(name string) (File, bool) {
	f, ok := m.files[m.files.resolve(name)]
	return f, ok
}

// WriteFile stores a file for a user at an absolute path, and makes its parents.
func (m *Machine) WriteFile(name, user string, content []byte) error {
	if m.files.isDir(name) {
		return fmt.Errorf("path is a directory: %s", name)
	}
	if err := m.files.mkdirAll(path.Dir(name), user); err != nil {
		return err
	}
	sum := sha256.Sum256(content)
	f := File{Kind: Regular, Mode: 0o644, Owner: ownedBy(user), Size: int64(len(content)), SHA256: hex.EncodeToString(sum[:])}
	if f.Size <= MaxText {
		f.Text = string(content)
	}
	m.files[m.files.resolve(name)] = f
	return nil
}

func readRegular(r io.Reader, size int64, buffer []byte) (File, error) {
	var text strings.Builder
	if size <= MaxText {
		r = io.TeeReader(r, &text)
	}
	digest := sha256.New()
	if _, err := io.CopyBuffer(digest, r, buffer); err != nil {
		return File{}, err
	}
	return File{Kind: Regular, Text: text.String(), Size: size, SHA256: hex.EncodeToString(digest.Sum(nil))}, nil
}

func ownedBy(user string) string { return user + ":" + user }

func directory(user string) File { return File{Kind: Directory, Mode: 0o755, Owner: ownedBy(user)} }

// tree maps absolute paths, with no link among their parents, to entries.
type tree map[string]File

func stockTree() tree {
	t := tree{"/home/user": directory(DefaultUser)}
	for name := range strings.FieldsSeq(`/ /etc /home /mnt /opt /root /run /srv /tmp /usr /usr/bin /usr/lib /usr/sbin
		/usr/share /usr/local /usr/local/bin /usr/local/lib /usr/local/sbin /usr/local/share /var /var/lib /var/log /var/tmp`) {
		t[name] = directory("root")
	}
	for _, name := range []string{"/bin", "/lib", "/sbin"} {
		t[name] = File{Kind: Symlink, Mode: 0o777, Owner: ownedBy("root"), Target: "usr" + name}
	}
	return t
}

// resolve follows every link in a path. What does not exist is kept as written.
func (t tree) resolve(name string) string {
	const maxLinks = 40
	at, pending := "/", strings.Split(name, "/")
	for links := 0; len(pending) > 0; {
		next := path.Join(at, pending[0])
		pending = pending[1:]
		f := t[next]
		if f.Kind != Symlink || links == maxLinks {
			at = next
			continue
		}
		links++
		if path.IsAbs(f.Target) {
			at = "/"
		}
		pending = append(strings.Split(f.Target, "/"), pending...)
	}
	return at
}

// locate follows the links in a path's parents only.
func (t tree) locate(name string) string {
	dir, base := path.Split(strings.TrimRight(name, "/"))
	return path.Join(t.resolve(dir), base)
}

func (t tree) isDir(name string) bool { return t[t.resolve(name)].Kind == Directory }

func (t tree) hasChildren(dir string) bool {
	for name := range t {
		if strings.HasPrefix(name, dir+"/") {
			return true
		}
	}
	return false
}

// mkdirAll is `mkdir -p`, with the new directories going to user.
func (t tree) mkdirAll(name, user string) error {
	at := "/"
	for part := range strings.SplitSeq(name, "/") {
		at = path.Join(at, part)
		if _, exists := t[at]; !exists {
			t[at] = directory(user)
		}
		if !t.isDir(at) {
			return fmt.Errorf("mkdir: cannot create directory '%s': File exists", at)
		}
		at = t.resolve(at)
	}
	return nil
}
