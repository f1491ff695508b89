package functions_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/functions"
)

// run calls a function without the CLI. The arguments beyond its parameters go to the variadic one.
func run(t *testing.T, f function.Function, arguments []attr.Value) (attr.Value, *function.FuncError) {
	var described function.DefinitionResponse
	f.Definition(t.Context(), function.DefinitionRequest{}, &described)
	definition := described.Definition
	if definition.VariadicParameter != nil {
		fixed := len(definition.Parameters)
		var restTypes []attr.Type
		for _, argument := range arguments[fixed:] {
			restTypes = append(restTypes, argument.Type(t.Context()))
		}
		arguments = append(arguments[:fixed:fixed], types.TupleValueMust(restTypes, arguments[fixed:]))
	}
	var resp function.RunResponse
	resp.Result, resp.Error = definition.Return.NewResultData(t.Context())
	f.Run(t.Context(), function.RunRequest{Arguments: function.NewArgumentsData(arguments)}, &resp)
	return resp.Result.Value(), resp.Error
}

func TestResultsAndErrors(t *testing.T) {
	text, number := types.StringValue, types.Int64Value
	type arguments = []attr.Value
	for name, test := range map[string]struct {
		function  function.Function
		arguments arguments
		// want is part of the result, and wantError part of the error.
		want, wantError string
	}{
		"a port":              {function: functions.NewWaitForPort(), arguments: arguments{number(8000)}, want: "sport = :8000"},
		"the default status":  {function: functions.NewWaitForURL(), arguments: arguments{text("http://localhost")}, want: "= 200 ]"},
		"a given status":      {function: functions.NewWaitForURL(), arguments: arguments{text("http://localhost"), number(401)}, want: "= 401 ]"},
		"two statuses":        {function: functions.NewWaitForURL(), arguments: arguments{text("http://localhost"), number(200), number(204)}, wantError: "at most one status"},
		"no scheme":           {function: functions.NewWaitForURL(), arguments: arguments{text("localhost:80")}, wantError: "must start with http://"},
		"a path with a space": {function: functions.NewWaitForFile(), arguments: arguments{text("/a b")}, want: "[ -e '/a b' ]"},
		"a path with a tilde": {function: functions.NewWaitForFile(), arguments: arguments{text("~/ready")}, wantError: "is not expanded"},
		"a process":           {function: functions.NewWaitForProcess(), arguments: arguments{text("nginx")}, want: "pgrep -- nginx"},
		"a process's path":    {function: functions.NewWaitForProcess(), arguments: arguments{text("/bin/app")}, wantError: "without its folder"},
		"the default domain":  {function: functions.NewSandboxURL(), arguments: arguments{text("iabc"), number(3000)}, want: `"https://3000-iabc.e2b.app"`},
		"a URL as the domain": {function: functions.NewSandboxURL(), arguments: arguments{text("iabc"), number(80), text("https://E2B.example.com/")}, want: `"https://80-iabc.e2b.example.com"`},
		"an empty domain":     {function: functions.NewSandboxURL(), arguments: arguments{text("iabc"), number(80), text("")}, wantError: "bare domain"},
		"a bad sandbox ID":    {function: functions.NewSandboxURL(), arguments: arguments{text("My box"), number(80)}, wantError: "only lower-case letters and digits"},
		"a cost":              {function: functions.NewHourlyCost(), arguments: arguments{number(2), number(512)}, want: "0.1089"},
		"a missing TOML key":  {function: functions.NewDecodeE2BTOML(), arguments: arguments{text("cpu_count = 4")}, want: `"cpu_count":4,"dockerfile":<null>`},
		"a bad TOML value":    {function: functions.NewDecodeE2BTOML(), arguments: arguments{text("id = 'a'\nmemory_mb = '2GB'")}, wantError: "line 2, at memory_mb"},
	} {
		result, failure := run(t, test.function, test.arguments)
		if (failure != nil) != (test.wantError != "") || !strings.Contains(failure.Error(), test.wantError) || !strings.Contains(result.String(), test.want) {
			t.Errorf("%s: got %s and error %q, want %q and error %q", name, result, failure.Error(), test.want, test.wantError)
		}
	}
}
