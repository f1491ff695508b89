package recipe

import (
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
// a base template's working directory, which we cannot know.
func (c *compiler) resolve(name string) (string, error) {
	base := c.workdir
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
	if !path.IsAbs(directory) && directory != "." && owner.user != rootName {
		c.warnOfUnknownWorkdir("E2B gives any directory that this step makes to root, and later steps may be unable to write there")
	}
	c.noteMade(directory, owner, mode)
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

// stamp is a directory's owner, as "user:group", and its mode.
type stamp struct {
	owner string
	mode  uint32
}

// noteMade records that what is missing of directory goes to owner, with mode on the last part.
func (c *compiler) noteMade(directory string, owner account, mode uint32) {
	for ; path.IsAbs(directory) && !c.directories[directory]; directory = path.Dir(directory) {
		if _, made := c.stamps[directory]; !made {
			c.stamps[directory] = stamp{owner.owner(), mode}
		}
		mode = defaultDirectoryMode
	}
}

// restamp returns the commands that give a copied directory its owner and mode,
// if an earlier step made it with others. Docker changes them, and E2B does not.
func (c *compiler) restamp(directory string, wanted stamp) (commands []string) {
	earlier, made := c.stamps[directory]
	c.stamps[directory] = wanted
	if made && earlier.owner != wanted.owner {
		commands = append(commands, shell.Join([]string{"chown", wanted.owner, "--", directory}))
	}
	if made && earlier.mode != wanted.mode {
		commands = append(commands, fmt.Sprintf("chmod %04o -- %s", wanted.mode, shell.Quote(directory)))
	}
	return commands
}

// forgetDirectories drops what is known of those at or below a pattern's matches.
func (c *compiler) forgetDirectories(pattern string) {
	depth := strings.Count(pattern, "/")
	for directory := range c.directories {
		names := strings.SplitN(directory, "/", depth+2)
		if gone, _ := path.Match(pattern, strings.Join(names[:min(len(names), depth+1)], "/")); gone && directory != "/" {
			delete(c.directories, directory)
			clear(c.prepared)
			c.workdirRemoved = c.workdirRemoved || directory == c.workdir
		}
	}
}

func (c *compiler) warnIfTemporary(destination string) {
	if strings.HasPrefix(destination+"/", "/tmp/") {
		c.warn("Files under /tmp do not last",
			"E2B wipes /tmp at the end of the build, and may do so between steps. Use another directory, such as /opt.")
	}
}
