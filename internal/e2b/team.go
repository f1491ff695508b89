package e2b

import (
	"context"
	"net/http"
)

// TeamLimits is what the team's plan allows.
type TeamLimits struct {
	MaxLengthHours      int64 `json:"maxLengthHours"`
	ConcurrentSandboxes int64 `json:"concurrentSandboxes"`
	ConcurrentBuilds    int64 `json:"concurrentTemplateBuilds"`
	MaxCPUCount         int64 `json:"maxVcpu"`
	MaxMemoryMB         int64 `json:"maxRamMb"`
	DiskMB              int64 `json:"diskMb"`
	MaxFreeDiskMB       int64 `json:"maxFreeDiskSizeMb"`
	EventRetentionDays  int64 `json:"eventsTtlDays"`
}

// TeamStatus says whether the team is banned or blocked. A blocked team can still read and delete.
type TeamStatus struct {
	Banned  *bool  `json:"isBanned"`
	Blocked *bool  `json:"isBlocked"`
	Reason  string `json:"blockedReason"`
}

// CannotStart reports whether E2B keeps the team from starting sandboxes. Both flags are set in a status that was read.
func (s TeamStatus) CannotStart() bool { return *s.Banned || *s.Blocked }

type limitsReply struct {
	Limits TeamLimits `json:"limits"`
}

// TeamLimits reads the team's limits, which needs the admin token. A self-hosted server gives ErrUnknownRoute.
func (c *Client) TeamLimits(ctx context.Context) (TeamLimits, error) {
	got, err := fetch[limitsReply](ctx, c, c.teamRead("limits"))
	return got.Limits, err
}

// TeamStatus reads the team's status, which needs the admin token. A self-hosted server gives ErrUnknownRoute.
func (c *Client) TeamStatus(ctx context.Context) (TeamStatus, error) {
	return fetch[TeamStatus](ctx, c, c.teamRead("status"))
}

func (c *Client) teamRead(what string) call {
	return call{method: http.MethodGet, path: route("/unstable/teams/%s/%s", c.config.TeamID, what), asAdmin: true}
}
