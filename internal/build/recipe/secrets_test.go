//go:build unix

package recipe_test

import (
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

func TestACredentialGetsOneWarningThatDoesNotQuoteIt(t *testing.T) {
	const (
		secret  = "hush-hush"
		ofArg   = "A build argument looks like a credential"
		ofGit   = "A git URL holds a credential"
		private = "https://me:" + secret + "@git.test/a.git"
	)
	for name, c := range map[string]struct {
		spec recipe.Spec
		want lines
	}{
		"default":      {recipe.Spec{DockerfileContent: from + "ARG NPM_TOKEN=" + secret}, lines{ofArg}},
		"given":        {recipe.Spec{DockerfileContent: "ARG TOKEN\n" + from + "ARG TOKEN", BuildArgs: vars{"TOKEN": secret}}, lines{ofArg}},
		"proxy":        {recipe.Spec{DockerfileContent: from + "RUN git pull", BuildArgs: vars{"https_proxy": private}}, lines{ofArg}},
		"git in a RUN": {recipe.Spec{DockerfileContent: from + "RUN git clone " + private}, lines{ofGit}},
		"git step":     {recipe.Spec{FromImage: "debian", Steps: steps{{Git: new(private)}}}, lines{ofGit}},
		"public git":   {recipe.Spec{FromImage: "debian", Steps: steps{{Git: new("ssh://git@git.test/a.git")}}}, nil},
		"harmless":     {recipe.Spec{DockerfileContent: from + "ARG VERSION=1\nARG TOKEN"}, nil},
	} {
		var got lines
		for _, warning := range compile(t, c.spec).Warnings {
			got = append(got, warning.Summary)
			if strings.Contains(warning.Detail, secret) {
				t.Errorf("%s: %s", name, warning.Detail)
			}
		}
		same(t, name, c.want, got)
	}
}

func TestAProblemDoesNotQuoteAnExpandedBuildArgument(t *testing.T) {
	problem := problemOf(t, recipe.Spec{DockerfileContent: from + "ARG X\nCOPY keys/$X /a", Context: folder(t), BuildArgs: vars{"X": "hush-hush"}})
	if strings.Contains(problem.Detail, "hush") {
		t.Error(problem.Detail)
	}
}
