package fleet

import (
	"testing"
	"time"
)

// LongestWaitForOneSandbox is how long one sandbox can hold up an audit.
func LongestWaitForOneSandbox() time.Duration { return longestRead + longestClockCheck }

// ShortenReads must be called from a test that is not parallel.
func ShortenReads(t *testing.T, limit time.Duration) {
	old := longestRead
	longestRead = limit
	t.Cleanup(func() { longestRead = old })
}
