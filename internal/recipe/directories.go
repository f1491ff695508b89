package recipe

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/shell"
)

const (
	defaultHome          = "/home/" + defaultName
	defaultDirectoryMode = 0o755
	maxPathSize          = 4095 // Linux's own limit
)

// standardDirectories, and those above them, are taken to exist in every base.
var standardDirectories = []string{
	"/bin", "/etc", defaultHome, "/lib", "/mnt", "/opt", "/root", "/sbin", "/srv", "/tmp", "/usr/bin", "/usr/lib",
	"/usr/local/bin", "/usr/local/lib", "/usr/local/share", "/usr/sbin", "/usr/share", "/var/lib", "/var/log",
}

func (c *compiler) noteDirectory(directory string) {
	for ; path.IsAbs(directory) && !c.directories[directory]; directory = path.Dir(directory) {
		c.directories[directory] = true
	}
}

// resolve makes a path absolute. It stays relative, for E2B to resolve, only under
// what we cannot know: a base template's working directory, or another user's home.
func (c *compiler) resolve(name string) (string, error) {
	base := c.workdir
	if base == "" && c.spec.FromTemplate == "" && c.user.user == defaultName {
		base = defaultHome
	}
	if path.IsAbs(name) {
		base = "/"
	}
	if name = path.Clean(path.Join(base, name)); len(name) > maxPathSize {
		return "", c.origin.problem("Path too long", "Linux allows %d bytes.", maxPathSize)
	}
	return name, nil
}

// createDirectory makes what is missing of directory for owner, as Docker does,
// with mode on the last part. E2B would leave it all to root.
func (c *compiler) createDirectory(directory string, owner account, mode uint32) error {
	var scripts []string
	for missing := directory; path.IsAbs(missing) && !c.directories[missing]; missing = path.Dir(missing) {
		if owner.owner() != rootAccount.owner() || mode != defaultDirectoryMode {
			scripts = append(scripts, fmt.Sprintf("[ -e %[1]s ] || install -d -o %s -g %s -m %04o %[1]s",
				shell.Quote(missing), owner.user, owner.groupOrOwn(), mode))
		}
		mode = defaultDirectoryMode
	}
	scripts = append(scripts, owner.ownGroupScript())
	slices.Reverse(scripts)
	c.noteDirectory(directory)
	return c.prepare(scripts...)
}

func (c *compiler) setWorkdir(name string) error {
	directory, err := c.resolve(name)
	if err != nil {
		return err
	}
	if c.spec.FromTemplate == "" {
		directory = path.Join("/", directory) // E2B's rule while no working directory is set
	}
	if strings.TrimSpace(directory) != directory || !path.IsAbs(directory) && escapePath(directory) != directory {
		return c.origin.problem("E2B cannot use this working directory",
			"write it as an absolute path that does not end in white space.")
	}
	// E2B gives new directories to "name:name".
	switch {
	case c.user.groupOrOwn() != c.user.user:
		err = c.createDirectory(directory, c.user, defaultDirectoryMode)
	case !c.directories[directory]:
		err = c.prepare(c.user.ownGroupScript())
	}
	if path.IsAbs(directory) {
		c.workdir = directory
		c.noteDirectory(directory)
	}
	return cmp.Or(err, c.emit("WORKDIR", escapePath(directory)))
}

func (c *compiler) warnIfTemporary(destination string) {
	if strings.HasPrefix(destination+"/", "/tmp/") {
		c.warn("Files under /tmp do not last",
			"E2B wipes /tmp at the end of the build, and may do so between steps. Use another directory, such as /opt.")
	}
}
