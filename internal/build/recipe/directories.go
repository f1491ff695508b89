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

func (c *compiler) recordExisting(directory string) {
	for ; path.IsAbs(directory) && !c.directories[directory]; directory = path.Dir(directory) {
		c.directories[directory] = true
	}
}

// resolve makes a path absolute. If the working directory is the base template's, which is not known here,
// a relative path stays relative and E2B resolves it.
func (c *compiler) resolve(name string) (string, error) {
	base := c.workdir
	if path.IsAbs(name) {
		base = "/"
	}
	name = path.Clean(path.Join(base, name))
	if len(name) > maxPathSize {
		return "", c.origin.problem("Path too long", "Linux allows %d bytes.", maxPathSize)
	}
	return name, nil
}

// createDirectory creates directory and its missing parents and gives them to owner, as Docker does; E2B
// would give them to root. mode applies only to directory itself.
func (c *compiler) createDirectory(directory string, owner account, mode uint32) error {
	if !path.IsAbs(directory) && directory != "." && owner.user != rootName {
		c.warnOfUnknownWorkdir("E2B gives any directory that this step makes to root, and later steps may be unable to write there")
	}
	c.recordCreated(directory, owner, mode)
	var scripts []string
	for missing := directory; path.IsAbs(missing) && !c.directories[missing]; missing = path.Dir(missing) {
		if owner.owner() != rootAccount.owner() || mode != defaultDirectoryMode {
			scripts = append(scripts, fmt.Sprintf("[ -e %[1]s ] || install -d -o %s -g %s -m %04o %[1]s",
				shell.Quote(missing), owner.user, owner.effectiveGroup(), mode))
		}
		mode = defaultDirectoryMode
	}
	scripts = append(scripts, owner.sameNameGroupScript())
	slices.Reverse(scripts)
	c.recordExisting(directory)
	return c.runSetup(scripts...)
}

// permissions is a directory's owner, as "user:group", and its mode.
type permissions struct {
	owner string
	mode  uint32
}

// recordCreated remembers the owner and mode with which directory and its missing parents are created.
func (c *compiler) recordCreated(directory string, owner account, mode uint32) {
	for ; path.IsAbs(directory) && !c.directories[directory]; directory = path.Dir(directory) {
		if _, made := c.createdDirectories[directory]; !made {
			c.createdDirectories[directory] = permissions{owner.owner(), mode}
		}
		mode = defaultDirectoryMode
	}
}

// fixPermissions returns the commands that give a copied directory its owner and mode, if an earlier step
// created it with different ones. Docker updates an existing directory, and E2B does not.
func (c *compiler) fixPermissions(directory string, wanted permissions) (commands []string) {
	earlier, made := c.createdDirectories[directory]
	c.createdDirectories[directory] = wanted
	if made && earlier.owner != wanted.owner {
		commands = append(commands, shell.Join([]string{"chown", wanted.owner, "--", directory}))
	}
	if made && earlier.mode != wanted.mode {
		commands = append(commands, fmt.Sprintf("chmod %04o -- %s", wanted.mode, shell.Quote(directory)))
	}
	return commands
}

// forgetDirectories stops assuming that the directories which match pattern, and those below them, exist.
func (c *compiler) forgetDirectories(pattern string) {
	depth := strings.Count(pattern, "/")
	for directory := range c.directories {
		names := strings.SplitN(directory, "/", depth+2)
		if gone, _ := path.Match(pattern, strings.Join(names[:min(len(names), depth+1)], "/")); gone && directory != "/" {
			delete(c.directories, directory)
			clear(c.setupDone)
			c.workdirRemoved = c.workdirRemoved || directory == c.workdir
		}
	}
}

func (c *compiler) warnIfTemporary(destination string) {
	if !c.isStage() && strings.HasPrefix(destination+"/", "/tmp/") {
		c.warn("Files under /tmp do not last",
			"E2B wipes /tmp at the end of the build, so sandboxes will not have these files. If they need them, use another directory, such as /opt.")
	}
}
