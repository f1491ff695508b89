package lower

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

// actionSteps carry out an action. They depend on nothing else, so an edit leaves the steps before it cached.
func actionSteps(action *recipe.Action, origin recipe.Origin) []Step {
	switch {
	case action.Run != nil:
		return runSteps(action.Run, origin)
	case action.Copy != nil:
		return copySteps(action.Copy, origin)
	default:
		return []Step{callScript(origin, "workdir", action.Workdir.Path, action.Workdir.User)}
	}
}

// copySteps carry out a Copy. They leave E2B's current user and directory as they are.
// A relative destination is under E2B's current directory.
func copySteps(action *recipe.Copy, origin recipe.Origin) []Step {
	return []Step{
		uploadPayload(action.Files, origin),
		callScript(origin, "copy", action.Files.Key(), action.Destination, action.Owner, action.DirectoryMode),
	}
}

// uploadPayload leaves a payload where the next call of the script finds it. That call removes it.
func uploadPayload(files *recipe.Files, origin recipe.Origin) Step {
	destination := scriptDirectory + "/payloads/" + files.Key() + ".tar"
	return Step{Type: "COPY", Args: []string{PayloadName, destination, root, ""}, Files: files, Origin: origin}
}

func runSteps(run *recipe.Run, origin recipe.Origin) []Step {
	uploads, mountOptions := lowerMounts(run.Mounts, origin)
	args := append([]string{"--user", run.User, "--workdir", run.Workdir}, mountOptions...)
	for _, assignment := range assignments(run.Env) {
		args = append(args, "--env", assignment)
	}
	if run.Script != "" {
		args = append(args, "--script", run.Script)
	}
	command := "run"
	if run.NoNetwork {
		command = "run-offline"
	}
	return append(uploads, callScript(origin, command, slices.Concat(args, []string{"--"}, run.Argv)...))
}

// loginRun is one of E2B's own RUN steps.
type loginRun struct {
	// Command is run by a login shell, with the build's variables.
	Command string
	// User is the step's own user, or else E2B's current one.
	User string
	// HasWorkdir means that a WORKDIR step came earlier. Without one, E2B starts in the user's home.
	HasWorkdir bool
	// A bind mount without Files shows scriptDirectory + "/tmp", which outlasts a reboot.
	Mounts []recipe.Mount
}

// mountedRunSteps run a command as E2B would, with mounts that last for that command.
func mountedRunSteps(run loginRun, origin recipe.Origin) []Step {
	uploads, mountOptions := lowerMounts(run.Mounts, origin)
	args := append([]string{"--user", run.User}, mountOptions...)
	if !run.HasWorkdir {
		args = append(args, "--workdir", "~")
	}
	args = append(args, "--", "/bin/bash", "-l", "-c", run.Command)
	return append(uploads, callScript(origin, "run-login", args...))
}

// lowerMounts returns the steps that upload the mounts' files, and the script's options for the mounts.
func lowerMounts(mounts []recipe.Mount, origin recipe.Origin) (uploads []Step, options []string) {
	// A mount must come after the one that it is inside.
	byTarget := func(a, b recipe.Mount) int { return cmp.Compare(a.Target, b.Target) }
	for _, mount := range slices.SortedStableFunc(slices.Values(mounts), byTarget) {
		if mount.Files != nil {
			uploads = append(uploads, uploadPayload(mount.Files, origin))
		}
		options = append(options, mountOption(mount)...)
	}
	return uploads, options
}

// mountOption gives the arguments of the script's add_mount.
func mountOption(mount recipe.Mount) []string {
	kind, access := string(mount.Type), "rw"
	if mount.ReadOnly {
		access = "ro"
	}
	var key, cache, owner, mode string
	if mount.Files != nil {
		key = mount.Files.Key()
	}
	switch {
	case mount.Type == recipe.BindMount && mount.Files == nil:
		kind = "kept-tmp"
	case mount.Type == recipe.CacheMount:
		// The name of a directory. As in Docker, caches that start from other files are other caches.
		cache = fmt.Sprintf("%.8x", sha256.Sum256([]byte(key+cmp.Or(mount.CacheID, mount.Target))))
		owner, mode = fmt.Sprintf("%d:%d", mount.UID, mount.GID), fmt.Sprintf("%o", cmp.Or(mount.Mode, 0o755))
	}
	return []string{"--mount", kind, mount.Target, access, key, cache, owner, mode}
}
