// Package cli finds out which command the Terraform or OpenTofu process that started the provider is running.
package cli

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// IsDestroying reports whether the run is a destroy, or the plan of one. The plugin protocol
// does not say, so this reads the parent process's arguments. Where it cannot, it reports false.
func IsDestroying() bool {
	return isDestroy(argumentsOf(os.Getppid()), os.Getenv)
}

func isDestroy(arguments []string, getenv func(string) string) bool {
	if len(arguments) == 0 {
		return false
	}
	// The program's name and options such as -chdir come before the command.
	arguments = arguments[1:]
	at := slices.IndexFunc(arguments, func(argument string) bool { return !strings.HasPrefix(argument, "-") })
	if at < 0 {
		return false
	}
	command := arguments[at]
	if command != "plan" && command != "apply" {
		return command == "destroy"
	}
	destroys := false
	for _, option := range append(strings.Fields(getenv("TF_CLI_ARGS_"+command)+" "+getenv("TF_CLI_ARGS")), arguments[at+1:]...) {
		if name, value, hasValue := strings.Cut(option, "="); name == "-destroy" || name == "--destroy" {
			enabled, _ := strconv.ParseBool(value)
			destroys = enabled || !hasValue
		}
	}
	return destroys
}
