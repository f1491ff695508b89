package core

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

func TestErrorsGetTheRightAdvice(t *testing.T) {
	noReply := func(cause error) error { return &e2b.ConnectionError{Host: "http://127.0.0.1", Err: cause} }
	for _, test := range []struct {
		err  error
		want string
	}{
		{noReply(errors.New("connection refused")), "Check that the server is up"},
		{noReply(context.Canceled), "was interrupted"},
		{noReply(context.DeadlineExceeded), "The time ran out"},
		{noReply(&tls.CertificateVerificationError{Err: errors.New("unknown authority")}), "ca_cert_pem"},
		{noReply(e2b.ErrStalled), "stopped answering"},
		{errors.Join(context.DeadlineExceeded, e2b.ErrQuota), "stayed at its quota"},
		{e2b.ErrFeatureOff, "switched off"},
		{e2b.ErrUnknownRoute, "lacks the route"},
		{e2b.ErrNotE2B, "Check api_url"},
		{e2b.ErrUnauthorized, "did not accept the credentials"},
		{e2b.ErrOtherTeamsTemplate, "from_template"},
		{e2b.ErrAccessDenied, "belongs to another team"},
	} {
		err := fmt.Errorf("reading: %w", test.err)
		advice, startsWithError := strings.CutPrefix(ErrorDiagnostic("Cannot read", err).Detail(), err.Error()+"\n\n")
		if !startsWithError || !strings.Contains(advice, test.want) {
			t.Errorf("%v: got advice %q, want %q after the error", test.err, advice, test.want)
		}
	}
}

func TestAWarningKeepsTheAttributeOfItsError(t *testing.T) {
	at := path.Root("name")
	got := AsWarning(ErrorDiagnostic("Summary", fmt.Errorf("outer: %w", AtAttribute(at, errors.New("inner")))), "Consequence.")
	if want := diag.NewAttributeWarningDiagnostic(at, "Summary", "outer: inner\n\nConsequence."); !got.Equal(want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if err := AtAttribute(at, nil); err != nil {
		t.Errorf("AtAttribute of nil is %v", err)
	}
}

func TestWhatAPlanReportsOfACreate(t *testing.T) {
	base := NewResourceBase("e2b_volume")
	for name, test := range map[string]struct {
		err              error
		warnings, errors int
		says             string
	}{
		"a free name":           {},
		"an outage":             {err: &e2b.ConnectionError{Err: errors.New("connection refused")}},
		"a taken name":          {err: &e2b.ExistsError{Kind: "volume", Name: "data", ID: "v1"}, warnings: 1, says: "to = e2b_volume.NAME\n    id = \"v1\""},
		"taken by another kind": {err: &e2b.ExistsError{Kind: "snapshot", Name: "data", ID: "s1"}, warnings: 1, says: "Choose another name"},
		"a missing feature":     {err: e2b.ErrFeatureOff, errors: 1, says: "switched off"},
		"bad credentials":       {err: e2b.ErrUnauthorized, errors: 1, says: "api_key"},
	} {
		var diags diag.Diagnostics
		base.CheckAtPlan(test.err, &diags)
		if diags.WarningsCount() != test.warnings || diags.ErrorsCount() != test.errors || len(diags) > 0 && !strings.Contains(diags[0].Detail(), test.says) {
			t.Errorf("%s: got %v, want %d warnings and %d errors that say %q", name, diags, test.warnings, test.errors, test.says)
		}
	}
}
