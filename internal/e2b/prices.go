package e2b

import "math"

// E2B's list prices of August 2026, in US dollars. Only running sandboxes are billed.
const (
	usdPerCPUSecond = 0.000014
	usdPerGiBSecond = 0.0000045
)

// HourlyCostUSD estimates an hour of running, to a millionth of a dollar.
// It is linear, so the sizes of a whole fleet may be summed first.
func HourlyCostUSD(cpuCount, memoryMB int64) float64 {
	perSecond := float64(cpuCount)*usdPerCPUSecond + float64(memoryMB)/1024*usdPerGiBSecond
	return math.Round(perSecond*3600*1e6) / 1e6
}
