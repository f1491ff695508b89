package e2b

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

func TestRetriesRunOutAndObeyRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		retries := (&Client{config: Config{MaxRetries: 3}}).NewRetries()
		failure := &Error{Status: http.StatusTooManyRequests, retryAfter: time.Minute}
		start := time.Now()
		for retries.Left() {
			if err := retries.Wait(t.Context(), failure); err != nil {
				t.Fatal(err)
			}
		}
		if waited := time.Since(start); waited != 3*time.Minute {
			t.Errorf("waited %v on the fake clock, want three waits of a minute", waited)
		}
	})
}

func TestAnInterruptEndsTheWaitForARetry(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := (&Client{}).NewRetries().Wait(ctx, &Error{Status: http.StatusTooManyRequests, retryAfter: time.Minute})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
