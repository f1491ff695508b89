package e2b

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/google/uuid"
)

var (
	notInName        = regexp.MustCompile(`[^a-z0-9_-]+`)
	notInTag         = regexp.MustCompile(`[^a-z0-9_.-]+`)
	referencePattern = regexp.MustCompile(`^(?i)([a-z0-9_-]+/)?[a-z0-9_-]+(:[a-z0-9_.-]+)?$`)
)

// checkSpelling refuses upper case instead of converting it, since E2B would store a different name from the caller's.
func checkSpelling(text string, forbidden *regexp.Regexp, allowed string) error {
	switch {
	case text == "" || len(text) > 128:
		return errors.New("it must have 1 to 128 characters")
	case forbidden.MatchString(text):
		spelling := forbidden.ReplaceAllString(strings.ToLower(strings.TrimSpace(text)), "-")
		return fmt.Errorf("E2B takes only %s, such as %q", allowed, spelling)
	}
	return nil
}

// CheckSecretSpelling checks that a secret can have this name. It makes no request.
func CheckSecretSpelling(name string) error {
	if strings.HasPrefix(name, SecretIDPrefix) {
		return errors.New("E2B keeps the prefix " + SecretIDPrefix + " for IDs. Choose another name")
	}
	return checkSpelling(name, notInName, "lower-case letters, digits, - and _")
}

// CheckTemplateName checks that a template or a snapshot can have this name.
func CheckTemplateName(name string) error {
	if strings.ContainsAny(name, "/:") {
		return errors.New("write the bare name, without a team or a tag")
	}
	return checkSpelling(name, notInName, "lower-case letters, digits, - and _")
}

// CheckTagSpelling checks that a tag can have this name. It makes no request.
func CheckTagSpelling(tag string) error {
	if uuid.Validate(tag) == nil {
		return errors.New(`E2B would take it for a build ID. Give it a prefix, such as "rev-"`)
	}
	return checkSpelling(tag, notInTag, "lower-case letters, digits, ., - and _")
}

// CheckTemplateReference checks that a reference has the form [team/]name[:tag].
func CheckTemplateReference(reference string) error {
	if !referencePattern.MatchString(reference) {
		return errors.New(`write a template's ID or name, with a tag or build ID if you like, such as "analyst" or "team/analyst:v1"`)
	}
	return nil
}

// CheckSandboxID checks that id has the form of a sandbox's ID.
func CheckSandboxID(id string) error {
	if id == "" || strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return errors.New("a sandbox's ID has only lower-case letters and digits. Pass its id, such as e2b_sandbox.app.id")
	}
	return nil
}
