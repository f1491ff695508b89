package recipe

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/redact"
)

const loggedByE2B = "E2B writes every step to the build log with its values, and anyone with the team's key can read that log."

var runsGit = regexp.MustCompile(`\bgit\b`)

// checkArgForSecret warns of an ARG that looks like a credential. The warning never quotes the value.
func (c *compiler) checkArgForSecret(name, value string) {
	if !redact.LooksSecret(name, value) || slices.Contains(c.top.Secrets, value) {
		return
	}
	c.top.Secrets = append(c.top.Secrets, value)
	c.warn("A build argument looks like a credential",
		"%s is not kept secret. %s Do the step that needs it in an image that you build with Docker, or give it to the sandbox through env_wo or an e2b_secret.", name, loggedByE2B)
}

// collectSecrets lists what the build's log must not show, and warns of credentials that no ARG declares.
func (c *compiler) collectSecrets() {
	c.origin = Origin{Attribute: "build_args"}
	for _, name := range slices.Sorted(maps.Keys(c.spec.BuildArgs)) {
		c.checkArgForSecret(name, c.spec.BuildArgs[name])
	}
	var inURLs []string
	var steps []Step
	for _, recipe := range append(c.recipe.Stages(), c.recipe) {
		steps = append(steps, recipe.Steps...)
	}
	for _, step := range steps {
		script := step.allText()
		credentials := redact.InURLs(script)
		inURLs = append(inURLs, credentials...)
		isRun := step.Type == "RUN" || step.Action != nil && step.Action.Run != nil
		if isRun && runsGit.MatchString(script) && slices.ContainsFunc(credentials, c.isUnreported) {
			c.addWarning(step.Origin.problem("A git URL holds a credential",
				"%s Git also keeps the URL in the template's .git/config. Clone the repository where Terraform runs, and copy it in.", loggedByE2B))
		}
	}
	for _, value := range c.recipe.Env { // in Docker mode, no step may hold it
		inURLs = append(inURLs, redact.InURLs(value)...)
	}
	c.top.Secrets = slices.Concat(c.top.Secrets, inURLs, slices.Collect(maps.Values(c.spec.BuildArgs)), redact.LikelySecrets(c.recipe.Env))
}

// isUnreported reports whether the credential is not already covered by a warning about a build argument.
func (c *compiler) isUnreported(credential string) bool {
	return !slices.ContainsFunc(c.top.Secrets, func(value string) bool { return strings.Contains(value, credential) })
}
