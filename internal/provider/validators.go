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
	if err := c.check(req.ConfigValue.ValueString()); err != nil {
		detail := userInfo.ReplaceAllString(fmt.Sprintf("%s: %v.", req.ConfigValue, err), "[redacted]@")
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid "+c.subject, detail)
	}
}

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
	userInfo         = regexp.MustCompile(`[^"/]+:[^"/][^"]*@`) // a URL's password
	notInName        = regexp.MustCompile(`[^a-z0-9_-]+`)
	notInTag         = regexp.MustCompile(`[^a-z0-9_.-]+`)
	referencePattern = regexp.MustCompile(`^(?i)([a-z0-9_-]+/)?[a-z0-9_-]+(:[a-z0-9_.-]+)?$`)
)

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
