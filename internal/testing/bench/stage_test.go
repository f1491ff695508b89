package bench_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/registry"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
)

// The stage's file is random, so that compression cannot shrink it. The last step checks its size.
const largeStage = `FROM %[1]s AS build
RUN head -c %[2]d /dev/urandom > /large
FROM %[1]s
COPY --from=build /large /large
RUN test "$(stat -c %%s /large)" = %[2]d
`

func BenchmarkOneLargeStage(b *testing.B) {
	const size int64 = 2e9
	base := fixture.PushDebian(b, registry.Start(b, registry.Config{}))
	w := workspace(b, simulator.Config{Execution: &simulator.Execution{CommandLimit: 20 * time.Minute}})
	w.Config(fixture.Template(fmt.Sprintf("compatibility = \"docker\"\ndockerfile_content = %q", fmt.Sprintf(largeStage, base, size))))
	atMost(b, "peak-MB", peakMemoryMB(b, w), 150)
	atLeast(b, "uploaded-GB", float64(slices.Max(slices.Collect(maps.Values(w.Sim.Uploads()))))/1e9, float64(size)/1e9)
}
