package simulator

import (
	"net/http"
	"slices"
	"time"
)

const sampleInterval = 5 * time.Second

// stamp is the time of a metric, in both forms that the API gives it.
type stamp struct {
	Timestamp time.Time `json:"timestamp"`
	Unix      int64     `json:"timestampUnix"`
}

func stampAt(at time.Time) stamp { return stamp{at.Truncate(time.Second), at.Unix()} }

// period reads start and end, and returns a function that reports whether a time lies between them.
func (p *params) period() func(stamp) bool {
	start, end := int64(p.integer("start", 0, 0, unbounded)), int64(p.integer("end", unbounded, 0, unbounded))
	if start > end {
		p.refuse(badRequest("start time cannot be after end time"))
	}
	return func(at stamp) bool { return start <= at.Unix && at.Unix <= end }
}

type sandboxSample struct {
	stamp
	CPUCount   int     `json:"cpuCount"`
	CPUUsedPct float64 `json:"cpuUsedPct"`
	MemUsed    int64   `json:"memUsed"`
	MemTotal   int64   `json:"memTotal"`
	MemCache   int64   `json:"memCache"`
	DiskUsed   int64   `json:"diskUsed"`
	DiskTotal  int64   `json:"diskTotal"`
}

// sample has the sandbox's true sizes. Nothing runs, so its use is a fixed share of them.
func (sb *sandbox) sample(at time.Time) sandboxSample {
	memory, disk := int64(sb.build.memoryMB)<<20, int64(sb.build.diskSizeMB())<<20
	return sandboxSample{
		stamp: stampAt(at), CPUCount: sb.build.cpuCount, CPUUsedPct: 12.5,
		MemUsed: memory / 4, MemTotal: memory, MemCache: memory / 8, DiskUsed: imageSizeMB << 20, DiskTotal: disk,
	}
}

// sandboxMetrics has a sample every five seconds of the latest run.
func (s *Server) sandboxMetrics(c *call) (*reply, error) {
	p := c.params()
	within := p.period()
	id, err := sandboxIDInPath(c)
	if p.refuse(err); p.err != nil {
		return nil, p.err
	}
	samples := []sandboxSample{}
	if sb := s.history(c.team, id); sb != nil {
		now := s.clock.now()
		for at := sb.startedAt; !at.After(now) && !at.After(sb.endAt); at = at.Add(sampleInterval) {
			if within(stampAt(at)) {
				samples = append(samples, sb.sample(at))
			}
		}
	}
	return jsonReply(http.StatusOK, samples), nil
}

func (s *Server) fleetMetrics(c *call) (*reply, error) {
	p := c.params()
	p.require("sandbox_ids")
	ids := p.list("sandbox_ids")
	if len(ids) > 100 {
		p.invalid("sandbox_ids", "maximum number of items is 100")
	}
	latest := map[string]sandboxSample{}
	for _, id := range ids {
		if sb := s.history(c.team, id); sb != nil && sb.state == Running {
			latest[id] = sb.sample(s.clock.now())
		}
	}
	return jsonReply(http.StatusOK, map[string]map[string]sandboxSample{"sandboxes": latest}), p.err
}

// usageSample covers five seconds in which a team's fleet changed.
type usageSample struct {
	stamp
	Concurrent int     `json:"concurrentSandboxes"`
	StartRate  float64 `json:"sandboxStartRate"`
	starts     int
}

func (t *team) sampleUsage(at time.Time, started bool) {
	bucket := stampAt(at.Truncate(sampleInterval))
	if len(t.usage) == 0 || t.usage[len(t.usage)-1].Unix < bucket.Unix {
		t.usage = append(t.usage, usageSample{stamp: bucket})
	}
	sample := &t.usage[len(t.usage)-1]
	sample.Concurrent = max(sample.Concurrent, t.fleet.running)
	if started {
		sample.starts++
		sample.StartRate = float64(sample.starts) / sampleInterval.Seconds()
	}
}

// usage refuses a request about another team with a message that reveals the caller's own team ID.
func usage(c *call, p *params) ([]usageSample, error) {
	within := p.period()
	if id := c.PathValue("teamID"); !c.team.isNamedInPath(id, c.cloud) {
		p.refuse(fail(http.StatusForbidden, "You (%s) are not authorized to access this team's (%s) metrics", c.team.id, id))
	}
	return append([]usageSample{}, filter(c.team.usage, func(u usageSample) bool { return within(u.stamp) })...), p.err
}

func (s *Server) teamMetrics(c *call) (*reply, error) {
	samples, err := usage(c, c.params())
	return jsonReply(http.StatusOK, samples), err
}

func (s *Server) teamMetricsMax(c *call) (*reply, error) {
	type peakBody struct {
		stamp
		Value float64 `json:"value"`
	}
	p := c.params()
	p.require("metric")
	metric := p.oneOf("metric", "concurrent_sandboxes", "sandbox_start_rate")
	samples, err := usage(c, p)
	peak := peakBody{stamp: stampAt(time.Time{})}
	for _, sample := range slices.Backward(samples) {
		value := sample.StartRate
		if metric == "concurrent_sandboxes" {
			value = float64(sample.Concurrent)
		}
		if value > peak.Value {
			peak = peakBody{sample.stamp, value}
		}
	}
	return jsonReply(http.StatusOK, peak), err
}
