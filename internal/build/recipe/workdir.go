package recipe

import (
	"cmp"
	"context"
	"path"
	"strings"
)

// startAtHome gives all steps on an image one directory. E2B would start each in its own user's home.
func (c *compiler) startAtHome() error {
	if len(c.spec.Steps) == 0 {
		return nil
	}
	c.origin = Origin{}
	return c.setWorkdir(defaultHome)
}

func (c *compiler) setWorkdir(name string) error {
	directory, err := c.resolve(name)
	if err != nil {
		return err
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
		c.noteMade(directory, c.user, defaultDirectoryMode)
		err = c.prepare(c.user.ownGroupScript())
	}
	if path.IsAbs(directory) {
		c.workdir, c.workdirOrigin, c.workdirRemoved = directory, c.origin, false
		c.noteDirectory(directory)
	} else {
		c.warnOfUnknownWorkdir("if it has none, this one starts at /, while other relative paths start at the user's home")
	}
	return cmp.Or(err, c.emit("WORKDIR", escapePath(directory)))
}

// restoreWorkdir makes the working directory again, as Docker does. E2B can
// start no command without it.
func (c *compiler) restoreWorkdir() error {
	if !c.workdirRemoved {
		return nil
	}
	c.workdirRemoved = false
	c.noteDirectory(c.workdir)
	if c.user == rootAccount || c.user == defaultAccount {
		return c.emit("WORKDIR", escapePath(c.workdir))
	}
	// Another user may lack the namesake group that E2B would give it to.
	return cmp.Or(c.emit("USER", rootName), c.emit("WORKDIR", escapePath(c.workdir)), c.emit("USER", c.user.user))
}

// settleWorkdir sees to it that sandboxes have a directory to start in.
func (c *compiler) settleWorkdir(context.Context) error {
	c.origin = c.workdirOrigin
	if strings.HasPrefix(c.workdir, "/tmp/") {
		c.warn("The working directory does not last",
			"E2B wipes /tmp at the end of the build, so commands in a sandbox could not start there. End with another directory, such as /home/user.")
	}
	c.origin = Origin{}
	return c.restoreWorkdir()
}

func (c *compiler) warnOfUnknownWorkdir(consequence string) {
	c.warn("The base template's working directory is not known", "%s. Write the path from /, or put an absolute workdir step first.", consequence)
}
