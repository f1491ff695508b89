package e2b

import (
	"errors"
	"fmt"
	"net/http"
	"testing"
)

func TestRepliesAreClassifiedByStatusAndWording(t *testing.T) {
	for _, c := range []struct {
		status    int
		message   string
		is, isNot error
	}{
		{400, "Timeout cannot be greater than 1 hours", ErrTimeoutTooLong, ErrBadMounts},
		{500, "Timeout cannot be greater than 1 hours", ErrInternal, ErrTimeoutTooLong},
		{400, "cpu count must be at least 1", ErrBadCPUCount, ErrBadMemory},
		{409, "Alias 'analyst' is already used", ErrBadName, ErrNameJustTaken},
		{403, "Alias 'analyst' is already used", ErrNameJustTaken, ErrBadName},
		{403, "You don't have access to this template", ErrNotOwner, ErrUnauthorized},
		{403, "Access denied", ErrAccessDenied, ErrNotOwner},
		{404, "template 'analyst' not found", ErrTemplateMissing, ErrTemplateDenied},
		{409, "The sandbox is already paused", ErrAlreadyPaused, ErrSandboxBusy},
		{429, "You have reached the maximum number of concurrent E2B sandboxes", ErrQuota, ErrInvalidRequest},
	} {
		// Redaction may hide the whole message, and callers wrap the error.
		err := fmt.Errorf("wrapped: %w", &Error{Status: c.status, Message: "[redacted]", raw: c.message, fromE2B: true})
		if !errors.Is(err, c.is) || errors.Is(err, c.isNot) {
			t.Errorf("%d %q: want %q and not %q", c.status, c.message, c.is, c.isNot)
		}
	}
}

func TestAGateways500IsNotE2BsOwnFailure(t *testing.T) {
	if err := (&Error{Status: http.StatusInternalServerError, Message: "an HTML page"}); errors.Is(err, ErrInternal) || !errors.Is(err, ErrNotE2B) {
		t.Errorf("%v was taken for E2B's own reply", err)
	}
}
