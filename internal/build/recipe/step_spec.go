package recipe

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/layer"
)

// StepSpec is one step block. Nil is not set; an empty list or map is set, and does nothing.
type StepSpec struct {
	Apt, Pip, Npm []string
	Env           map[string]string

	Git, Ref, Copy, Content, Destination, Owner, Mode, Workdir, Run, User *string
}

// stepKinds are the attributes that say what a step does. "user" is one only
// where it stands alone.
var stepKinds = []string{"apt", "pip", "npm", "git", "copy", "content", "env", "workdir", "run"}

// allowedKinds lists, for each remaining attribute, the kinds of step that it may be used with.
var allowedKinds = map[string][]string{
	"user":        {"run", "pip", "npm", "git", "user"},
	"ref":         {"git"},
	"destination": {"copy", "content", "git"},
	"owner":       {"copy", "content"},
	"mode":        {"copy", "content"},
}

var (
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	absolutePath = regexp.MustCompile(`^([/\\]|[A-Za-z]:[/\\])`)
	startsAtHome = regexp.MustCompile(`^(~|\$HOME|\$\{HOME\})(/|$)`)
	shortOctal   = regexp.MustCompile(`^[0-9]{1,2}$`)
)

// textFields returns the string attributes by name.
func (s *StepSpec) textFields() map[string]**string {
	return map[string]**string{
		"git": &s.Git, "ref": &s.Ref, "copy": &s.Copy, "content": &s.Content, "destination": &s.Destination,
		"owner": &s.Owner, "mode": &s.Mode, "workdir": &s.Workdir, "run": &s.Run, "user": &s.User,
	}
}

// packageFields returns the package lists by name.
func (s *StepSpec) packageFields() map[string]*[]string {
	return map[string]*[]string{"apt": &s.Apt, "pip": &s.Pip, "npm": &s.Npm}
}

func (s StepSpec) has(field string) bool {
	value, packages := s.textFields()[field], s.packageFields()[field]
	return value != nil && *value != nil || packages != nil && *packages != nil || field == "env" && s.Env != nil
}

func (s StepSpec) kinds() []string {
	kinds := slices.DeleteFunc(slices.Clone(stepKinds), func(kind string) bool { return !s.has(kind) })
	if len(kinds) == 0 && s.User != nil {
		return []string{"user"}
	}
	return kinds
}

// Validate checks the shape of the step block with the given index, and reads no file. The error is a
// *Problem.
func (s StepSpec) Validate(index int) error {
	known, kindUnknown := s.knownPart()
	if problem := known.problem(); !kindUnknown && problem != nil {
		problem.Step = index
		return problem
	}
	return nil
}

func (s StepSpec) problem() *Problem {
	kinds := s.kinds()
	if len(kinds) == 0 {
		return stepProblem("", "A step needs something to do", "Set one of %s or user.", strings.Join(stepKinds, ", "))
	}
	if len(kinds) > 1 {
		return stepProblem(kinds[1], "A step does one thing", "This one sets %s. Give each a step block of its own.", strings.Join(kinds, " and "))
	}
	kind := kinds[0]
	for _, field := range slices.Sorted(maps.Keys(allowedKinds)) {
		if s.has(field) && !slices.Contains(allowedKinds[field], kind) {
			joins := slices.DeleteFunc(slices.Clone(allowedKinds[field]), func(other string) bool { return other == field })
			return stepProblem(field, "Attributes do not go together", "%s goes with %s, not with %s. Remove it.", field, strings.Join(joins, ", "), kind)
		}
	}
	if (kind == "copy" || kind == "content") && s.Destination == nil {
		return stepProblem("destination", "A step has no destination", "Set destination to the path that %s is to write.", kind)
	}
	return s.valueProblem(kind)
}

func (s StepSpec) valueProblem(kind string) *Problem {
	texts := s.textFields()
	for _, field := range slices.Sorted(maps.Keys(texts)) {
		if !s.has(field) {
			continue
		}
		if mistake := describeInvalidText(kind, field, **texts[field]); mistake != "" {
			return stepProblem(field, "Invalid "+field, "%s", mistake)
		}
	}
	for i, name := range slices.Concat(s.Apt, s.Pip, s.Npm) { // at most one of them is set
		if name = strings.TrimSpace(name); name == "" || name[0] == '-' {
			return stepProblem(kind, "Invalid package name",
				`Entry %d of %s is empty or starts with "-". List one package per entry; to pass options, use a run step.`, i+1, kind)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		if !variableName.MatchString(name) {
			return stepProblem("env", "Invalid variable name", `%q is not a name. Use letters, digits and "_", and no digit first.`, name)
		}
	}
	return nil
}

// describeInvalidText says what is wrong with a string attribute, if anything.
func describeInvalidText(kind, field, value string) string {
	switch {
	case field == "content":
		return ""
	case strings.TrimSpace(value) == "":
		return field + " is empty. Give it a value or leave it out."
	case field == "user" || field == "owner":
		if _, err := parseAccount(value); err != nil {
			return fmt.Sprintf("For %s, %v.", field, err)
		}
	case field == "mode":
		if _, err := layer.ParseChmod(value); err != nil || shortOctal.MatchString(value) {
			return `A mode is three or four octal digits, such as "0755", or symbolic, such as "u=rwX,go=rX".`
		}
	case (field == "git" || field == "ref") && value[0] == '-':
		return field + ` starts with "-", which git would take for an option. To pass options, use a run step.`
	case field == "copy" && (absolutePath.MatchString(value) || leavesContext(value)):
		return "copy is a path within the context, and cannot lead outside it. Set context to a folder that holds the files, and name them from there."
	case (field == "destination" || field == "workdir") && startsAtHome.MatchString(value):
		return `"~" and $HOME are not expanded. Write the path out, such as /home/user.`
	case field == "destination" && kind == "content" && namesDirectory(value):
		return "content writes one file, so destination must end in the file's name."
	}
	return ""
}

func stepProblem(field, summary, format string, args ...any) *Problem {
	return &Problem{Attribute: "step", Field: field, Summary: summary, Detail: fmt.Sprintf(format, args...)}
}
