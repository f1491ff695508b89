package recipe

import (
	"path"
	"strings"
)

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
	case c.user.effectiveGroup() != c.user.user:
		err = c.createDirectory(directory, c.user, defaultDirectoryMode)
	case !c.directories[directory]:
		c.recordCreated(directory, c.user, defaultDirectoryMode)
		err = c.runSetup(c.user.sameNameGroupScript())
	}
	if err != nil {
		return err
	}
	if path.IsAbs(directory) {
		c.workdir, c.workdirOrigin, c.workdirRemoved = directory, c.origin, false
		c.recordExisting(directory)
	} else {
		c.warnOfUnknownWorkdir("if the base has none, this relative path starts at /, while other relative paths start at the user's home")
	}
	return c.emitStep(workdirStep(directory))
}

func workdirStep(directory string) Step {
	return Step{Type: "WORKDIR", Args: []string{escapePath(directory)}}
}

// restoreWorkdir recreates a deleted working directory, as Docker does. E2B cannot run a command without
// it.
func (c *compiler) restoreWorkdir() error {
	if !c.workdirRemoved {
		return nil
	}
	c.workdirRemoved = false
	c.recordExisting(c.workdir)
	if c.user == rootAccount || c.user == defaultAccount {
		return c.emitStep(workdirStep(c.workdir))
	}
	// E2B gives the directory to the group named like the user, which may not exist. Create it as root.
	return c.emitSteps(userStep(rootName), workdirStep(c.workdir), userStep(c.user.user))
}

// finishWorkdir makes sure that the directory in which sandboxes start exists at the end of the build.
func (c *compiler) finishWorkdir() error {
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
