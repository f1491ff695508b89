package recipe

import (
	"errors"
	"maps"
	"slices"

	"github.com/e2b-tf/terraform-provider-e2b/internal/redact"
)

const loggedByE2B = "E2B writes every step to the build log with its values, and anyone with the team's key can read that log."

// checkArgForSecret warns of an ARG that looks like a credential. The warning never quotes the value.
func (c *compiler) checkArgForSecret(name, value string) {
	if !redact.LooksSecret(name, value) {
		return
	}
	c.recipe.Secrets = append(c.recipe.Secrets, value)
	c.warn("A build argument looks like a credential",
		"%s is not kept secret. %s Do the step that needs it in an image that you build with Docker, or give it to the sandbox through env_wo or an e2b_secret.", name, loggedByE2B)
}

// collectSecrets lists what the build's log must not show, and warns of credentials that no ARG declares.
func (c *compiler) collectSecrets() {
	for _, name := range slices.Sorted(maps.Keys(c.spec.BuildArgs)) {
		value := c.spec.BuildArgs[name]
		if !slices.Contains(c.recipe.Secrets, value) {
			c.origin = Origin{Attribute: "build_args"}
			c.checkArgForSecret(name, value)
		}
	}
	for i, step := range c.spec.Steps {
		if url := text(step.Git); redact.LooksSecret("", url) {
			c.origin = Origin{Attribute: "step", Step: i, Kind: "git"}
			c.warn("A git URL holds a credential",
				"%s Git also keeps the URL in the template's .git/config. Clone the repository where Terraform runs, and use a copy step.", loggedByE2B)
		}
	}
	secrets := slices.AppendSeq(c.recipe.Secrets, maps.Values(c.spec.BuildArgs))
	secrets = append(secrets, redact.LikelySecrets(c.recipe.Env)...)
	for _, step := range c.recipe.Steps {
		for _, arg := range step.Args {
			secrets = append(secrets, redact.InURLs(arg)...)
		}
	}
	c.recipe.Secrets = secrets
	for _, warning := range c.recipe.Warnings {
		warning.Detail = c.problemRedactor().Text(warning.Detail)
	}
}

// withoutBuildArgs hides the build arguments in a Problem, which may quote a path that one was expanded into.
func (c *compiler) withoutBuildArgs(err error) error {
	if problem, ok := errors.AsType[*Problem](err); ok {
		problem.Detail = c.problemRedactor().Text(problem.Detail)
	}
	return err
}

// problemRedactor spares short, harmless values such as "user" and "1000", which our own advice is full of.
func (c *compiler) problemRedactor() redact.Redactor {
	const shortest = 6
	values := slices.DeleteFunc(slices.Collect(maps.Values(c.spec.BuildArgs)), func(value string) bool { return len(value) < shortest })
	return redact.New(append(values, redact.LikelySecrets(c.spec.BuildArgs)...)...)
}
