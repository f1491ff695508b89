package simulator

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
)

type eventKind string

const (
	eventPrefix = "sandbox.lifecycle."

	eventCreated      eventKind = eventPrefix + "created"
	eventUpdated      eventKind = eventPrefix + "updated"
	eventPaused       eventKind = eventPrefix + "paused"
	eventResumed      eventKind = eventPrefix + "resumed"
	eventCheckpointed eventKind = eventPrefix + "checkpointed"
	eventKilled       eventKind = eventPrefix + "killed"
)

var eventKinds = []eventKind{eventCreated, eventUpdated, eventPaused, eventResumed, eventCheckpointed, eventKilled}

type event struct {
	ID          string    `json:"id"`
	Version     string    `json:"version"`
	Type        eventKind `json:"type"`
	Timestamp   time.Time `json:"timestamp"`
	Data        eventData `json:"eventData,omitzero"`
	SandboxID   string    `json:"sandboxId"`
	ExecutionID string    `json:"sandboxExecutionId"`
	TemplateID  string    `json:"sandboxTemplateId"`
	BuildID     string    `json:"sandboxBuildId"`
	TeamID      string    `json:"sandboxTeamId"`
}

type eventData struct {
	Metadata map[string]string `json:"sandbox_metadata"`
}

// record notes a change in the team's events and usage, and in the sandbox's log.
func (sb *sandbox) record(kind eventKind, at time.Time) {
	t := sb.team
	t.events = append(t.events, event{
		ID: uuid.NewString(), Version: "v2", Type: kind, Timestamp: at, Data: eventData{sb.metadata},
		SandboxID: sb.id, ExecutionID: sb.executionID, TemplateID: sb.build.template.id, BuildID: sb.build.id, TeamID: t.id,
	})
	t.sampleUsage(at, kind == eventCreated || kind == eventResumed)
	sb.log(at, "Sandbox "+strings.TrimPrefix(string(kind), eventPrefix))
}

func (sb *sandbox) log(at time.Time, message string) {
	sb.logs = append(sb.logs, logEntry{Timestamp: at, Level: "info", Message: message})
}

// listEvents serves both the team's events and one sandbox's.
func (s *Server) listEvents(c *call) (*reply, error) {
	p := c.params()
	offset, limit := p.integer("offset", 0, 0, unbounded), p.integer("limit", 10, 1, 100)
	ascending := p.oneOf("orderAsc", "false", "true") == "true"
	if p.err != nil {
		return nil, p.err
	}
	id, kinds := c.PathValue("sandboxID"), p.Values["types"]
	events := filter(c.team.events, func(e event) bool {
		return (id == "" || id == e.SandboxID) && (len(kinds) == 0 || slices.Contains(kinds, string(e.Type)))
	})
	if !ascending {
		slices.Reverse(events)
	}
	return jsonReply(http.StatusOK, window(events, offset, limit)), nil
}

// history returns the caller's sandbox, even a killed one, or nil. Logs and
// metrics come from stores that do not know whether a sandbox exists.
func (s *Server) history(caller *team, id string) *sandbox {
	if sb := s.sandboxes[id]; sb != nil && sb.team == caller {
		return sb
	}
	return nil
}

func (s *Server) sandboxLogs(c *call) (*reply, error) {
	p := c.params()
	query := p.logQuery(1000)
	id, err := sandboxIDInPath(c)
	if p.refuse(err); p.err != nil {
		return nil, p.err
	}
	// The server searches one week from the cursor, or back from now.
	origin := s.clock.now()
	if query.cursor >= 0 {
		origin = time.UnixMilli(query.cursor)
	}
	var entries []logEntry
	for _, e := range valueOr(s.history(c.team, id), sandbox{}).logs {
		if strings.Contains(e.Message, p.Get("search")) && e.Timestamp.Sub(origin).Abs() <= 7*24*time.Hour {
			fields := map[string]string{"sandboxID": id}
			maps.Copy(fields, e.Fields)
			e.Fields = fields
			entries = append(entries, e)
		}
	}
	return query.reply(entries), nil
}
