package lower

import (
	"maps"
	"path"
	"slices"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

// stepInContext is a step with the state that E2B's builder has for it. A USER, WORKDIR or ENV has its own effect.
type stepInContext struct {
	recipe.Step

	// user runs the step.
	user string
	// workdir is escaped for use between double quotes, as E2B takes it. It is empty until a step sets it.
	workdir string
	env     map[string]string
}

func withContexts(steps []recipe.Step) []stepInContext {
	all := make([]stepInContext, len(steps))
	current := stepInContext{user: "user", env: map[string]string{}}
	for i, step := range steps {
		switch step.Type {
		case "USER":
			current.user = step.Args[0]
		case "WORKDIR":
			if path.IsAbs(step.Args[0]) {
				current.workdir = ""
			}
			current.workdir = path.Join(current.workdir, step.Args[0])
		case "ENV":
			current.env = maps.Clone(current.env)
			for pair := range slices.Chunk(step.Args, 2) {
				current.env[pair[0]] = pair[1]
			}
		}
		all[i] = current
		all[i].Step = step
		if step.Type == "RUN" && len(step.Args) > 1 {
			all[i].user = step.Args[1]
		}
	}
	return all
}

// runsUsersCommand tells the commands that a user asked for from those that set up accounts and files.
func (s stepInContext) runsUsersCommand() bool {
	return s.Type == "RUN" && !slices.Contains([]string{"", "USER", "WORKDIR", "COPY", "ADD", "user", "workdir", "copy", "content"}, s.Origin.Kind)
}

// destination returns where a COPY step or a Copy action puts its files, or "" for another step.
func (s stepInContext) destination() string {
	switch {
	case s.Action != nil:
		return s.Action.Copy.Destination
	case s.Type == "COPY":
		return s.Args[1]
	}
	return ""
}
