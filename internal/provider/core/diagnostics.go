package core

import (
	"context"
	"crypto/tls"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// AppendFailed adds more to diags and reports whether there is now an error.
func AppendFailed(diags *diag.Diagnostics, more diag.Diagnostics) bool {
	diags.Append(more...)
	return diags.HasError()
}

// attributeError is an error that is caused by one attribute.
type attributeError struct {
	at path.Path
	error
}

func (e attributeError) Unwrap() error { return e.error }

// AtAttribute marks err so that [ErrorDiagnostic] shows it at the attribute. It returns nil if err is nil.
func AtAttribute(at path.Path, err error) error {
	if err == nil {
		return nil
	}
	return attributeError{at, err}
}

// ErrorDiagnostic turns an error into a diagnostic that says what happened and, for the client's errors, what to
// do about it. Use it for every error that can come from the client.
func ErrorDiagnostic(summary string, err error) diag.Diagnostic {
	detail := err.Error()
	if advice := adviceFor(err); advice != "" {
		detail += "\n\n" + advice
	}
	if blamed, ok := errors.AsType[attributeError](err); ok {
		return diag.NewAttributeErrorDiagnostic(blamed.at, summary, detail)
	}
	return diag.NewErrorDiagnostic(summary, detail)
}

// adviceFor returns what the user can do about err, or "". An error can match several cases, so order matters.
func adviceFor(err error) string {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, unreachable := errors.AsType[*e2b.ConnectionError](err)
	_, atStore := errors.AsType[*e2b.StoreError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return "The run was interrupted. Apply again to carry on."
	case errors.Is(err, e2b.ErrQuota):
		return "The team stayed at its quota for as long as the timeouts allowed. Free some room, or raise the time in the resource's timeouts block."
	case untrusted:
		return "If the server's certificate comes from a private CA, pass that CA as ca_cert_pem in the provider block."
	case errors.Is(err, context.DeadlineExceeded):
		return "The time ran out. Apply again, or raise the time in the timeouts block where there is one."
	case atStore:
		return "Files go straight to the store that E2B names, by a signed URL. Check that this machine can reach the store, and that E2B may write to it."
	case errors.Is(err, e2b.ErrStalled):
		return "The server, or a proxy or firewall in front of it, stopped answering without closing the connection. Check them, and try again."
	case unreachable:
		return "Check that the server is up. Then check api_url or domain in the provider block (E2B_API_URL, E2B_DOMAIN), and any proxy variables."
	case errors.Is(err, e2b.ErrFeatureOff):
		return "This server or team has the feature switched off. Ask its operator, or E2B, to switch it on, or remove it from the configuration."
	case errors.Is(err, e2b.ErrUnknownRoute):
		return "This server lacks the route: either it is too old for the feature, or api_url has a wrong path."
	case e2b.IsTransient(err):
		return "The server kept failing through all retries (max_retries). Apply again later."
	case errors.Is(err, e2b.ErrNotE2B):
		return "That is not how E2B's API answers. Check api_url in the provider block (E2B_API_URL), and whether a proxy in front of it needs extra headers."
	case errors.Is(err, e2b.ErrUnauthorized):
		return "E2B did not accept the credentials. Check api_key in the provider block (E2B_API_KEY), or admin_token, and that they belong to this server."
	case errors.Is(err, e2b.ErrOtherTeamsTemplate):
		return "E2B lets you use another team's public template, such as \"base\", but not read, import or tag it. " +
			"Write its name directly, as template in an e2b_sandbox or as from_template in an e2b_template. " +
			"If the template should be your own, check which team the API key belongs to."
	case errors.Is(err, e2b.ErrAccessDenied):
		return "It belongs to another team. Check that the API key is the right team's."
	}
	return ""
}

// AsWarning turns an error diagnostic into a warning, and adds a paragraph on its consequence.
func AsWarning(failure diag.Diagnostic, consequence string) diag.Diagnostic {
	warning := diag.NewWarningDiagnostic(failure.Summary(), failure.Detail()+"\n\n"+consequence)
	if located, ok := failure.(diag.DiagnosticWithPath); ok {
		return diag.WithPath(located.Path(), warning)
	}
	return warning
}
