package recipe

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/e2b-tf/terraform-provider-e2b/internal/shell"
)

// literalDollar expands to "$". In an ENV value no backslash can protect one,
// since E2B escapes backslashes.
const literalDollar = "${E2B_UNSET:-$}"

// dockerPath is the PATH that Docker gives an image without one.
const dockerPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

var pathEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`", "$", literalDollar)

// escapeEnvValue protects a value from E2B, which expands "$" in it and nothing else.
func escapeEnvValue(value string) string {
	return strings.ReplaceAll(value, "$", literalDollar)
}

// escapePath protects a destination or working directory, which E2B pastes
// between double quotes.
func escapePath(name string) string {
	return pathEscaper.Replace(name)
}

// isPlainName reports whether a file name can be a step's source, which E2B
// reads as a glob, pastes into a script and passes to commands without "--".
func isPlainName(name string) bool {
	return !strings.ContainsAny(name, "*?[]{}\\$`\"\uFFFD") &&
		!strings.HasPrefix(name, "-") && !strings.ContainsFunc(name, unicode.IsControl)
}

// command returns the line that runs argv with extra variables. They go through
// env because bash refuses to assign some common names, such as UID.
func command(variables map[string]string, argv []string) string {
	if len(variables) == 0 {
		return shell.Join(argv)
	}
	words := []string{"env"}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		words = append(words, name+"="+variables[name])
	}
	if strings.Contains(argv[0], "=") { // env would take it for one more variable
		words = append(words, "/bin/sh", "-c", `exec "$0" "$@"`)
	}
	return shell.Join(append(words, argv...))
}

// pathVariable holds PATH if the recipe knows it. Every command sets it again,
// because E2B runs commands in a login shell, where /etc/profile may reset it.
func (c *compiler) pathVariable() map[string]string {
	variables := map[string]string{}
	if value, known := c.recipe.Env["PATH"]; known {
		variables["PATH"] = value
	}
	return variables
}
