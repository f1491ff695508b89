package provider

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/e2b-tf/terraform-provider-e2b/internal/builder"
	"github.com/e2b-tf/terraform-provider-e2b/internal/redact"
)

// stringCheck makes a validator of a function, whose error says what is wrong and what to write.
type stringCheck struct {
	subject string
	check   func(string) error
}

func (c stringCheck) Description(context.Context) string             { return "must be a valid " + c.subject }
func (c stringCheck) MarkdownDescription(ctx context.Context) string { return c.Description(ctx) }

func (c stringCheck) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if !isKnown(req.ConfigValue) {
		return
	}
	value := req.ConfigValue.ValueString()
	if err := c.check(value); err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid "+c.subject, withoutCredentials(value, err))
	}
}

// withoutCredentials quotes a value and its error, less the parts of a URL or
// of NAME=value that may be a credential. The error may suggest a spelling that repeats them.
func withoutCredentials(value string, err error) string {
	var secrets []string
	for _, pattern := range credentialParts {
		if match := pattern.FindStringSubmatchIndex(value); match != nil {
			secrets = append(secrets, value[match[2]:match[3]])
			value = value[:match[2]] + redact.Mask + value[match[3]:]
		}
	}
	return fmt.Sprintf("%q: %s.", value, redact.New(secrets...).Text(err.Error()))
}

// unquotedCheck is a stringCheck for a value that may be a secret as a whole.
// Terraform does not tell a provider which values are marked sensitive.
type unquotedCheck struct{ stringCheck }

func (c unquotedCheck) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if !isKnown(req.ConfigValue) {
		return
	}
	if err := c.check(req.ConfigValue.ValueString()); err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid "+c.subject, fmt.Sprintf("%s: %v.", req.Path, err))
	}
}

func (c stringCheck) unquoted() []validator.String { return []validator.String{unquotedCheck{c}} }

func (c stringCheck) alone() []validator.String { return []validator.String{c} }

func (c stringCheck) inSet() []validator.Set {
	return []validator.Set{setvalidator.NoNullValues(), setvalidator.ValueStringsAre(c)}
}

func (c stringCheck) inList() []validator.List {
	return []validator.List{listvalidator.NoNullValues(), listvalidator.ValueStringsAre(c)}
}

func (c stringCheck) asKeys() []validator.Map { return []validator.Map{mapvalidator.KeysAre(c)} }

var (
	nonBlank          = stringCheck{"value", checkNonBlank}
	templateName      = stringCheck{"template name", checkTemplateName}
	templateReference = stringCheck{"template reference", checkTemplateReference}
	userTag           = stringCheck{"tag", checkUserTag}
	absolutePath      = stringCheck{"path", checkAbsolutePath}
	variableName      = stringCheck{"variable name", checkVariableName}
)

var (
	notInName        = regexp.MustCompile(`[^a-z0-9_-]+`)
	notInTag         = regexp.MustCompile(`[^a-z0-9_.-]+`)
	referencePattern = regexp.MustCompile(`^(?i)([a-z0-9_-]+/)?[a-z0-9_-]+(:[a-z0-9_.-]+)?$`)
)

// credentialParts match a URL's user and password, its path, and a query or an assigned value.
var credentialParts = []*regexp.Regexp{
	regexp.MustCompile(`(?s)^(?:\s*\w+://)?([^/].*)@`),
	regexp.MustCompile(`(?s)^(?:\s*\w+://[^/]+|[^/]+\.[a-zA-Z]+(?::\d+)?)/(.+)`),
	regexp.MustCompile(`(?s)[?=](.+)`),
}

func checkNonBlank(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("it must not be empty. Give a value, or leave it out")
	}
	return nil
}

// Upper case is refused, not folded: E2B would store another spelling than state.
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

func checkTemplateName(name string) error {
	if strings.ContainsAny(name, "/:") {
		return errors.New("write the bare name, without a team or a tag")
	}
	return checkSpelling(name, notInName, "lower-case letters, digits, - and _")
}

func checkUserTag(tag string) error {
	if uuid.Validate(tag) == nil {
		return errors.New("E2B would take it for a build ID. Give it a prefix, such as \"rev-\"")
	}
	if builder.IsOwnTag(tag) {
		return errors.New("the provider keeps this tag for itself. Choose another")
	}
	return checkSpelling(tag, notInTag, "lower-case letters, digits, ., - and _")
}

func checkTemplateReference(reference string) error {
	if !referencePattern.MatchString(reference) {
		return errors.New(`write a template's ID or name, with a tag or build ID if you like, such as "analyst" or "team/analyst:v1"`)
	}
	return nil
}

func checkAbsolutePath(text string) error {
	if clean := path.Join("/", text); clean != text || strings.ContainsRune(text, 0) {
		return fmt.Errorf("it must be absolute, without . or .. parts or a final slash, such as %q", clean)
	}
	return nil
}

func checkVariableName(name string) error {
	if name == "" || strings.ContainsAny(name, "=\x00") {
		return errors.New(`it must not be empty or hold "="`)
	}
	return nil
}
