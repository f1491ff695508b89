package guest

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// copyStep is a COPY step after the builder's shell has expanded it.
type copyStep struct {
	source, target, owner string
	mode                  *uint32
}

// Copy applies a COPY or ADD step, given its gzipped tar.
func (m *Machine) Copy(args []string, archive io.Reader) error {
	if len(args) < 2 {
		return errors.New("COPY requires a local path and a container path argument")
	}
	upload, err := unpack(archive)
	if err != nil {
		return fmt.Errorf("failed to extract files: %w", err)
	}
	step, err := m.parseCopy(args)
	if err == nil {
		err = step.move(upload, m.files)
	}
	if err != nil {
		return fmt.Errorf("failed to move files in sandbox: %w", err)
	}
	return nil
}

func (m *Machine) parseCopy(args []string) (copyStep, error) {
	args = slices.Concat(args, []string{"", ""})
	step := copyStep{source: BeforeGlob(args[0]), target: args[1], owner: args[2]}
	switch {
	case step.owner == "":
		step.owner = ownedBy(m.User)
	case !strings.Contains(step.owner, ":"):
		step.owner = ownedBy(step.owner)
	}

	// The builder pastes each of these between double quotes, the working
	// directory included.
	mode, workdir, env := args[3], m.Dir(m.User), loginEnv(m.Env)
	for _, field := range []*string{&step.source, &step.target, &step.owner, &mode, &workdir} {
		value, err := expand(*field, env)
		if err != nil {
			return step, fmt.Errorf("%s: %w", *field, err)
		}
		*field = value
	}
	if m.Workdir != "" && !m.files.isDir(workdir) {
		return step, fmt.Errorf("cd: %s: No such file or directory", workdir)
	}
	if !path.IsAbs(step.target) {
		step.target = workdir + "/" + step.target
	}
	if mode != "" {
		bits, err := strconv.ParseUint(mode, 8, 12)
		if err != nil {
			return step, fmt.Errorf("chmod: invalid mode: '%s'", mode)
		}
		step.mode = new(uint32(bits))
	}
	return step, nil
}

// BeforeGlob cuts a source back to the directories before its first glob.
func BeforeGlob(source string) string {
	source += "/"
	cut := 0
	for i := 0; i < len(source) && !strings.ContainsRune("*?[{", rune(source[i])); i++ {
		switch source[i] {
		case '\\':
			i++
		case '/':
			cut = i
		}
	}
	unescape := strings.NewReplacer(`\*`, "*", `\?`, "?", `\[`, "[", `\]`, "]", `\{`, "{", `\}`, "}")
	return path.Join("/", unescape.Replace(source[:cut]))
}

func (c copyStep) move(upload, files tree) error {
	source := upload.locate(c.source)
	f, ok := upload[source]
	switch {
	case !ok:
		return fmt.Errorf("source path does not exist: %s", strings.TrimPrefix(c.source, "/"))
	case f.Kind == Directory:
		return c.merge(upload, source, files)
	}
	parent, _ := path.Split(c.target)
	if err := files.mkdirAll(parent, "root"); err != nil {
		return err
	}
	target := files.locate(c.target)
	if files.isDir(c.target) {
		target = path.Join(files.resolve(c.target), path.Base(source))
	}
	if files[target].Kind == Directory {
		return fmt.Errorf("mv: cannot overwrite directory '%s' with non-directory", target)
	}
	files[target] = c.stamp(f)
	return nil
}

// merge copies a directory's contents. The target itself, and every directory
// that exists already, keeps its owner and mode.
func (c copyStep) merge(upload tree, source string, files tree) error {
	if err := files.mkdirAll(c.target, "root"); err != nil {
		return err
	}
	prefix := strings.TrimSuffix(source, "/") + "/"
	for _, name := range slices.Sorted(maps.Keys(upload)) {
		relative, inside := strings.CutPrefix(name, prefix)
		if !inside {
			continue
		}
		f, target := upload[name], c.target+"/"+relative
		if f.Kind == Directory && files.isDir(target) {
			continue
		}
		if err := files.replace(files.locate(target), c.stamp(f)); err != nil {
			return err
		}
	}
	return nil
}

// stamp does what chown and then chmod do. chown drops an executable's set-ID bits.
func (c copyStep) stamp(f File) File {
	f.Owner = c.owner
	if f.Kind == Regular && f.Mode&0o111 != 0 {
		f.Mode &^= 0o6000
	}
	if c.mode != nil && f.Kind != Symlink {
		f.Mode = *c.mode
	}
	return f
}
