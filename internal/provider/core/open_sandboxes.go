package core

import (
	"context"
	"sync"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// OpenSandboxes maps the ID of each ephemeral sandbox that is open to its *e2b.Client.
var OpenSandboxes sync.Map

func isOpenInThisRun(sandbox e2b.ListedSandbox) bool {
	_, open := OpenSandboxes.Load(sandbox.ID)
	return open
}

// Shutdown kills the ephemeral sandboxes that are still open: Terraform and OpenTofu
// skip Close when a run fails or is interrupted. Call it when the server has stopped.
func Shutdown() {
	// The CLI kills a provider that takes two seconds to exit.
	ctx, cancel := context.WithTimeout(context.Background(), 1500*time.Millisecond)
	defer cancel()
	var killing sync.WaitGroup
	for key, value := range OpenSandboxes.Range {
		id, _ := key.(string)
		if api, ok := value.(*e2b.Client); ok {
			// Nobody is left to tell of a failure, and the sandbox expires by itself.
			killing.Go(func() { _ = api.Kill(ctx, id) })
		}
	}
	killing.Wait()
}
