package e2b

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
)

// Period is a span of time that includes its start and end. E2B picks a default for either one that is zero.
type Period struct{ Start, End time.Time }

func (p Period) query() url.Values {
	query := url.Values{}
	if !p.Start.IsZero() {
		query.Set("start", strconv.FormatInt(max(p.Start.Unix(), 0), 10))
	}
	if !p.End.IsZero() {
		query.Set("end", strconv.FormatInt(max(p.End.Unix(), 0), 10))
	}
	return query
}

func (p Period) includes(unixTime int64) bool {
	return (p.Start.IsZero() || unixTime >= p.Start.Unix()) && (p.End.IsZero() || unixTime <= p.End.Unix())
}

// SandboxSample is a sandbox's use of its resources at one time. Sizes are in bytes.
type SandboxSample struct {
	UnixTime       int64   `json:"timestampUnix"`
	CPUCount       int64   `json:"cpuCount"`
	CPUUsedPercent float64 `json:"cpuUsedPct"`
	MemoryUsed     int64   `json:"memUsed"`
	MemoryCache    int64   `json:"memCache"`
	MemoryTotal    int64   `json:"memTotal"`
	DiskUsed       int64   `json:"diskUsed"`
	DiskTotal      int64   `json:"diskTotal"`
}

// SandboxMetrics reads a sandbox's samples. A sandbox that E2B does not know has none, which is no error.
func (c *Client) SandboxMetrics(ctx context.Context, id string, period Period) ([]SandboxSample, error) {
	samples, err := fetch[[]SandboxSample](ctx, c, call{method: http.MethodGet, path: route("/sandboxes/%s/metrics", id), query: period.query()})
	return slices.DeleteFunc(samples, func(sample SandboxSample) bool { return !period.includes(sample.UnixTime) }), err
}

// TeamSample is a team's use of sandboxes at one time.
type TeamSample struct {
	UnixTime        int64   `json:"timestampUnix"`
	Concurrent      int64   `json:"concurrentSandboxes"`
	StartsPerSecond float64 `json:"sandboxStartRate"`
}

// TeamMetrics reads the usage of the caller's own team.
func (c *Client) TeamMetrics(ctx context.Context, teamID string, period Period) ([]TeamSample, error) {
	samples, err := fetch[[]TeamSample](ctx, c, call{method: http.MethodGet, path: route("/teams/%s/metrics", teamID), query: period.query()})
	return slices.DeleteFunc(samples, func(sample TeamSample) bool { return !period.includes(sample.UnixTime) }), err
}

// TeamMetric names a metric whose peak E2B records.
type TeamMetric string

const (
	ConcurrentSandboxes TeamMetric = "concurrent_sandboxes"
	SandboxStartRate    TeamMetric = "sandbox_start_rate"
)

type teamPeak struct {
	UnixTime int64    `json:"timestampUnix"`
	Value    *float64 `json:"value"`
}

// TeamPeak returns the metric's highest value in the period.
func (c *Client) TeamPeak(ctx context.Context, teamID string, metric TeamMetric, period Period) (float64, error) {
	query := period.query()
	query.Set("metric", string(metric))
	peak, err := fetch[teamPeak](ctx, c, call{method: http.MethodGet, path: route("/teams/%s/metrics/max", teamID), query: query})
	if err != nil {
		return 0, err
	}
	if *peak.Value == 0 || period.includes(peak.UnixTime) {
		return *peak.Value, nil
	}

	// The server ignored the period, so take the peak from the samples.
	samples, err := c.TeamMetrics(ctx, teamID, period)
	highest := 0.0
	for _, sample := range samples {
		if metric == ConcurrentSandboxes {
			highest = max(highest, float64(sample.Concurrent))
		} else {
			highest = max(highest, sample.StartsPerSecond)
		}
	}
	return highest, err
}
