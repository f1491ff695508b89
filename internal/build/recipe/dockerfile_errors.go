package recipe

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// maxErrors keeps a file that is no Dockerfile from filling the screen.
const maxErrors = 20

// report records an error, so that compiling can go on and find the others. A stage that several others
// start from is compiled for each of them, so the same error may come more than once.
func (f *parsedDockerfile) report(err error) {
	if err == nil || len(f.problems) == maxErrors {
		return
	}
	problem, ok := errors.AsType[*Problem](err)
	if !ok {
		problem = syntaxProblem(f.file, err)
	}
	isRepeat := func(earlier *Problem) bool {
		isAboutOtherArgument := problem.Attribute != f.file.Attribute
		return problem.repeats(earlier) || isAboutOtherArgument && problem.Summary == earlier.Summary
	}
	if !slices.ContainsFunc(f.problems, isRepeat) {
		f.problems = append(f.problems, problem)
	}
}

// mustStop reports whether every further instruction would only fail for a reason that has been reported.
func (d *dockerfile) mustStop(ctx context.Context) bool {
	return len(d.problems) > 0 && (ctx.Err() != nil || d.expanded > maxExpanded || len(d.recipe.Steps) == maxSteps || len(d.problems) == maxErrors)
}

// distrustVariables is called after an error that may have left variables unset. It makes them all
// unknown, so that their uses are not reported as further errors.
func (d *dockerfile) distrustVariables() {
	d.scope[Unknown] = Unknown
}

// allErrors returns the reported errors in the order of their lines, or nil.
func (f *parsedDockerfile) allErrors() error {
	slices.SortStableFunc(f.problems, func(a, b *Problem) int { return a.origin.Line - b.origin.Line })
	errs := make([]error, len(f.problems))
	for i, problem := range f.problems {
		errs[i] = problem
	}
	return errors.Join(errs...)
}

// suggestTarget adds a way out if only the last stage is at fault, as when it makes a minimal image.
func (f *parsedDockerfile) suggestTarget() {
	last := len(f.stages) - 1
	names := stageNames(f.stages[:last])
	isEarlier := func(p *Problem) bool { return p.origin.Line < f.stages[last].line }
	if len(f.problems) > 0 && len(names) > 0 && !slices.ContainsFunc(f.problems, isEarlier) {
		f.problems[0].Detail += " Only the last stage is at fault. To build an earlier one, set target to one of: " + strings.Join(names, ", ") + "."
	}
}
