package e2b

import "math"

// E2B's list prices of August 2026, in US dollars. Only running sandboxes are billed.
const (
	usdPerCPUSecond = 0.000014
	usdPerGiBSecond = 0.0000045
)

// HourlyCostUSD estimates an hour of running, to a millionth of a dollar.
func HourlyCostUSD(cpuCount, memoryMB int64) float64 {
	perSecond := float64(cpuCount)*usdPerCPUSecond + float64(memoryMB)/1024*usdPerGiBSecond
	return math.Round(perSecond*3600*1e6) / 1e6
}

// RunningTotals counts the sandboxes that are running, and estimates what they cost an hour.
func RunningTotals(sandboxes []ListedSandbox) (count int64, hourlyCostUSD float64) {
	var cpuCount, memoryMB int64
	for _, sandbox := range sandboxes {
		if sandbox.State == Running {
			count, cpuCount, memoryMB = count+1, cpuCount+sandbox.CPUCount, memoryMB+sandbox.MemoryMB
		}
	}
	return count, HourlyCostUSD(cpuCount, memoryMB)
}
