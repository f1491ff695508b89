package functions

import (
	"context"
	"net/http"

	"github.com/hashicorp/terraform-plugin-framework/function"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/ready"
)

// readyDefinition defines a function that returns a ready command. The condition completes its description.
func readyDefinition(summary, condition string, parameter function.Parameter) function.Definition {
	return function.Definition{
		Summary:             summary,
		MarkdownDescription: "Returns a command for a template's `ready_cmd` that succeeds once " + condition,
		Parameters:          []function.Parameter{parameter}, Return: function.StringReturn{},
	}
}

// NewWaitForPort returns the wait_for_port function.
func NewWaitForPort() function.Function {
	return pureFunction[string]{
		name:       "wait_for_port",
		definition: readyDefinition("Ready command that waits for a port", "something listens on the TCP or UDP port. The template needs `ss`.", portParameter()),
		compute: func(ctx context.Context, arguments function.ArgumentsData) (string, *function.FuncError) {
			var port int64
			failure := arguments.Get(ctx, &port)
			return ready.Port(port), failure
		},
	}
}

// NewWaitForURL returns the wait_for_url function.
func NewWaitForURL() function.Function {
	definition := readyDefinition("Ready command that waits for a URL",
		"a GET request to the URL returns the expected status. Redirects are not followed. The template needs `curl`.",
		textParameter("url", "An `http://` or `https://` URL, as seen from inside the sandbox."))
	definition.VariadicParameter = numberParameter("status", 100, 599, "HTTP status to wait for. Give at most one. Default: 200.")
	return pureFunction[string]{name: "wait_for_url", definition: definition, compute: waitForURL}
}

func waitForURL(ctx context.Context, arguments function.ArgumentsData) (string, *function.FuncError) {
	var address string
	var statuses []int64
	if failure := arguments.Get(ctx, &address, &statuses); failure != nil {
		return "", failure
	}
	status, failure := optionalArgument("status", statuses, http.StatusOK)
	if failure != nil {
		return "", failure
	}
	command, err := ready.URL(address, status)
	return command, badArgument(0, err)
}

// NewWaitForFile returns the wait_for_file function.
func NewWaitForFile() function.Function {
	return pureFunction[string]{
		name: "wait_for_file", compute: fromStringFunc(ready.File),
		definition: readyDefinition("Ready command that waits for a file", "a file, folder or socket exists at the path.",
			textParameter("path", "Path inside the sandbox, taken literally: variables and wildcards are not expanded.")),
	}
}

// NewWaitForProcess returns the wait_for_process function.
func NewWaitForProcess() function.Function {
	return pureFunction[string]{
		name: "wait_for_process", compute: fromStringFunc(ready.Process),
		definition: readyDefinition("Ready command that waits for a process", "a process with a matching name is running. The template needs `pgrep`.",
			textParameter("name", "The program's name, or part of it, without arguments. It is not a pattern. Only the first 15 bytes count, since Linux keeps no more of a name.")),
	}
}
