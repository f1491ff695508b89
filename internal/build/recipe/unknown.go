package recipe

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/layer"
)

// Unknown stands in a Spec for a value that only the apply will know, and that may then be unset.
// A list of unknown length is {Unknown}, and a map with unknown keys is {Unknown: Unknown}.
//
// Compile reports the errors that do not depend on such values. In the recipe's Env, a value
// that depends on one holds Unknown, and Unknown is a key if the names depend on one.
//
// It is spelt so that it passes as an image, a user, a variable's name and a path.
const Unknown = "e2bunknown7c41f09a5d3e86b2"

// IsUnknown reports whether text was made from an unknown value.
func IsUnknown(text string) bool { return strings.Contains(text, Unknown) }

// IsKnown reports whether the recipe is the same whatever the unknown values turn out to be.
// If it is not, it cannot be built, and its Digest and Summary mean nothing.
func (r *Recipe) IsKnown() bool {
	return r.unknownUses == 0 && !slices.ContainsFunc(r.fields(), IsUnknown)
}

func hasUnknownKeys(values map[string]string) bool {
	_, found := values[Unknown]
	return found
}

// noteUnknown reports whether any of the values is unknown, and if so records that the steps depend on it.
func (c *compiler) noteUnknown(values ...string) bool {
	found := slices.ContainsFunc(values, IsUnknown)
	if found {
		c.top.unknownUses++
	}
	return found
}

// skipUnknownPart records that part of the build cannot be compiled yet, and could set any variable.
func (c *compiler) skipUnknownPart() {
	c.top.unknownUses++
	c.recipe.Env[Unknown] = Unknown
}

// withOneBase clears the unknown bases that must turn out to be null, since only one base is allowed. If
// no base is known, it keeps the one that is compatible with the most other arguments.
func (s Spec) withOneBase() Spec {
	bases := []*string{&s.DockerfilePath, &s.DockerfileContent, &s.FromImage, &s.FromTemplate}
	found := slices.ContainsFunc(bases, func(base *string) bool { return *base != "" && !IsUnknown(*base) })
	for _, base := range bases {
		if IsUnknown(*base) {
			if found {
				*base = ""
			}
			found = true
		}
	}
	return s
}

func (s Spec) hasKnownBuildArgs() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.BuildArgs)), func(value string) bool { return !IsUnknown(value) })
}

func (s Spec) hasUnknownContext() bool {
	return IsUnknown(s.Context) || s.Context == "" && IsUnknown(s.DockerfilePath)
}

// skipUnknownCopy reports whether the files that a source gives depend on an unknown value.
// If they do not, the context is open. A missing source is an error whatever the ignore rules turn out to be.
func (c *compiler) skipUnknownCopy(source, asWritten string) (bool, error) {
	if c.spec.hasUnknownContext() {
		c.top.unknownUses++
		return true, nil
	}
	files, err := c.openContext()
	if err != nil || c.noteUnknown(source) {
		return true, err
	}
	// The Dockerfile's path says which ignore file applies.
	if !c.noteUnknown(c.spec.Ignore...) && !c.noteUnknown(c.spec.DockerfilePath) {
		return false, nil
	}
	if _, err := files.Lookup(source); errors.Is(err, layer.ErrNotFound) && !layer.HasWildcard(source) {
		return true, c.copyProblem(asWritten, err)
	}
	return true, nil
}

// unknownFields names the block's attributes that are unknown as a whole.
func (s StepSpec) unknownFields() []string {
	var fields []string
	for field, value := range s.textFields() {
		if IsUnknown(text(*value)) {
			fields = append(fields, field)
		}
	}
	for field, packages := range s.packageFields() {
		if slices.Equal(*packages, []string{Unknown}) {
			fields = append(fields, field)
		}
	}
	if hasUnknownKeys(s.Env) {
		fields = append(fields, "env")
	}
	return fields
}

// knownPart returns the step without the unknown attributes that may turn out to be null, so that they are
// not reported as conflicts. If the step's kind is itself unknown, the step is returned unchanged.
func (s StepSpec) knownPart() (known StepSpec, kindUnknown bool) {
	kinds, unknown := s.kinds(), s.unknownFields()
	if len(kinds) > 1 {
		kinds = slices.DeleteFunc(kinds, func(kind string) bool { return slices.Contains(unknown, kind) })
		if len(kinds) == 0 {
			return s, true
		}
	}
	needsDestination := slices.Contains(kinds, "copy") || slices.Contains(kinds, "content")
	for _, field := range unknown {
		if needed := slices.Contains(kinds, field) || field == "destination" && needsDestination; !needed {
			s.unset(field)
		}
	}
	return s, false
}

func (s *StepSpec) unset(field string) {
	switch texts, packages := s.textFields(), s.packageFields(); {
	case texts[field] != nil:
		*texts[field] = nil
	case packages[field] != nil:
		*packages[field] = nil
	default:
		s.Env = nil
	}
}

// usesUnknown reports whether a word that looked up these variables depends on an unknown value.
// The whole word is then unknown, since ${NAME:+text} and its like do not show the value that they test.
func (d *dockerfile) usesUnknown(scope map[string]string, lookedUp ...map[string]struct{}) bool {
	for _, names := range lookedUp {
		for name := range names {
			if d.noteUnknown(scope[name], scope[Unknown]) {
				return true
			}
		}
	}
	return false
}
