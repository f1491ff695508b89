// Package names builds the lists of names that messages show.
package names

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// JoinFirst joins up to most names with commas and counts the rest, as in "a, b and 3 more".
func JoinFirst(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Differing takes whether each named thing is unchanged, and returns the sorted names of those that are not.
func Differing(same map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(same)), func(name string) bool { return same[name] })
}
