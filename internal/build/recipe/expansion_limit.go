package recipe

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// maxExpanded stops a few lines such as "ENV A=$A$A" from filling the memory.
const maxExpanded = 16 << 20

// replacesAll finds the start of a ${NAME//old/new}, the one operator that multiplies a size.
var replacesAll = regexp.MustCompile(`\$\{(\w+)//`)

// meteredScope gives one word's values to BuildKit's lexer until maxExpanded is reached.
type meteredScope struct {
	values map[string]string
	// replacements holds the longest "old/new" that the word applies to each variable.
	replacements map[string]replacement
	given        *int
	givenBefore  int
}

type replacement struct {
	length      int
	hasVariable bool
}

func meter(word string, values map[string]string, given *int) meteredScope {
	scope := meteredScope{values, map[string]replacement{}, given, *given}
	for _, at := range replacesAll.FindAllStringSubmatchIndex(word, -1) {
		name := word[at[2]:at[3]]
		text, _, _ := strings.Cut(word[at[1]:], "}")
		other := scope.replacements[name]
		scope.replacements[name] = replacement{max(other.length, len(text)), other.hasVariable || strings.Contains(text, "$")}
	}
	return scope
}

// Get returns a variable's value, and counts the largest size that it can expand to against the limit. The
// lexer calls Get after it has expanded the replacement text.
func (s meteredScope) Get(name string) (string, bool) {
	value, set := s.values[name]
	if *s.given > maxExpanded {
		return "", set
	}
	bytesEach := max(1, s.replacements[name].length)
	if s.replacements[name].hasVariable {
		bytesEach += *s.given - s.givenBefore
	}
	*s.given += len(value) * bytesEach
	if *s.given > maxExpanded {
		return "", set
	}
	return value, set
}

func (s meteredScope) Keys() []string { return slices.Collect(maps.Keys(s.values)) }
