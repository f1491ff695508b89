package simulator

import (
	"fmt"
	"net/http"
	"slices"
	"time"
)

var logLevels = []string{"debug", "info", "warn", "error"}

type logEntry struct {
	Timestamp time.Time `json:"timestamp"`
	Level     string    `json:"level"`
	Message   string    `json:"message"`
	Step      string    `json:"step,omitempty"`
	// Fields is set in a sandbox's log only.
	Fields map[string]string `json:"fields,omitzero"`
}

func (e logEntry) isAtLeast(level string) bool {
	return slices.Index(logLevels, e.Level) >= slices.Index(logLevels, level)
}

func (b *build) log(line logEntry, at time.Time) {
	if line.Level != "" {
		line.Timestamp = at
		b.logs = append(b.logs, line)
	}
}

type statusBody struct {
	TemplateID string      `json:"templateID"`
	BuildID    string      `json:"buildID"`
	Status     BuildStatus `json:"status"`
	LogEntries []logEntry  `json:"logEntries"`
	Logs       []string    `json:"logs"`
	Reason     *reasonBody `json:"reason,omitempty"`
}

type reasonBody struct {
	Message string `json:"message"`
	Step    string `json:"step,omitempty"`
	// LogEntries is absent without a step, and null when the page has no warning from it.
	LogEntries *[]logEntry `json:"logEntries,omitempty"`
}

// buildInPath finds a build by its ID alone: the template in the path is not checked.
func (s *Server) buildInPath(c *call) (*build, error) {
	id := c.PathValue("buildID")
	b := s.builds[id]
	switch {
	case !isUUID(id):
		return nil, badRequest("Invalid build id")
	case b == nil:
		return nil, badRequest("Build '%s' not found", id)
	case b.template.team != c.team:
		return nil, foreignTemplate(c.PathValue("templateID"))
	}
	return b, nil
}

func (s *Server) buildStatus(c *call) (*reply, error) {
	p := c.params()
	offset, limit := p.integer("logsOffset", 0, 0, unbounded), p.integer("limit", 100, 0, 100)
	level := p.oneOf("level", logLevels...)
	if p.err != nil {
		return nil, p.err
	}
	b, err := s.buildInPath(c)
	if err != nil {
		return nil, err
	}
	page := window(filter(b.logs, func(e logEntry) bool { return e.isAtLeast(level) }), offset, limit)
	body := statusBody{TemplateID: c.PathValue("templateID"), BuildID: b.id, Status: b.status, LogEntries: page, Logs: []string{}}
	if !c.cloud {
		body.Logs = convert(page, func(e logEntry) string {
			return fmt.Sprintf("[%s] %s\n", e.Timestamp.Format(time.RFC3339), e.Message)
		})
	}
	if b.status == Failed {
		body.Reason = b.failure.body(page)
	}
	return jsonReply(http.StatusOK, body), nil
}

func (f failure) body(page []logEntry) *reasonBody {
	reason := &reasonBody{Message: f.message, Step: f.step}
	if f.step == "" {
		return reason
	}
	var warnings []logEntry
	for _, e := range page {
		if e.Step == f.step && e.isAtLeast("warn") {
			warnings = append(warnings, e)
		}
	}
	reason.LogEntries = &warnings
	return reason
}

func (s *Server) buildLogs(c *call) (*reply, error) {
	p := c.params()
	query := p.logQuery(100)
	if p.err != nil {
		return nil, p.err
	}
	b, err := s.buildInPath(c)
	if err != nil {
		return nil, err
	}
	return query.reply(b.logs), nil
}

// logQuery is the parameters that the two log routes share.
type logQuery struct {
	limit    int
	cursor   int64 // in milliseconds; -1 for none
	backward bool
	level    string
}

func (p *params) logQuery(most int) logQuery {
	return logQuery{
		limit:    p.integer("limit", most, 0, most),
		cursor:   int64(p.integer("cursor", -1, 0, unbounded)),
		backward: p.oneOf("direction", "forward", "backward") == "backward",
		level:    p.oneOf("level", logLevels...),
	}
}

func (q logQuery) reply(entries []logEntry) *reply {
	entries = filter(entries, func(e logEntry) bool {
		at := e.Timestamp.UnixMilli()
		return e.isAtLeast(q.level) && (q.cursor < 0 || at == q.cursor || at < q.cursor == q.backward)
	})
	if q.backward {
		slices.Reverse(entries)
	}
	return jsonReply(http.StatusOK, map[string][]logEntry{"logs": window(entries, 0, q.limit)})
}
