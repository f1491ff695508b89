package cli

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestWhichCommandsDestroy(t *testing.T) {
	for _, test := range []struct {
		line, variable, value string
		want                  bool
	}{
		{line: "terraform destroy", want: true},
		{line: "tofu -chdir=infra destroy -auto-approve", want: true},
		{line: "terraform plan -out=x -destroy", want: true},
		{line: "terraform apply --destroy=true", want: true},
		{line: "terraform apply", variable: "TF_CLI_ARGS_apply", value: "-no-color -destroy", want: true},
		{line: "terraform plan", variable: "TF_CLI_ARGS", value: "-destroy", want: true},
		{line: "terraform apply -destroy=false", variable: "TF_CLI_ARGS", value: "-destroy"},
		{line: "terraform apply", variable: "TF_CLI_ARGS_plan", value: "-destroy"},
		{line: "terraform apply destroy"},
		{line: "terraform -chdir=destroy plan -out destroy -var=mode=-destroy"},
		{line: "destroy"},
		{line: ""},
	} {
		env := map[string]string{test.variable: test.value}
		if got := isDestroy(strings.Fields(test.line), func(name string) string { return env[name] }); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func TestReadingAProcessesArguments(t *testing.T) {
	if got := argumentsOf(os.Getpid()); !slices.Equal(got, os.Args) {
		t.Errorf("got %q, want %q", got, os.Args)
	}
}
