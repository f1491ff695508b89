package e2b

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// BuildStatus goes from waiting through building to ready or error.
type BuildStatus string

const (
	BuildWaiting  BuildStatus = "waiting"
	BuildBuilding BuildStatus = "building"
	BuildReady    BuildStatus = "ready"
	BuildFailed   BuildStatus = "error"
)

// LogPageSize is the most log entries that one BuildProgress holds.
const LogPageSize = 100

// Build is one build of a template. E2B never returns its source or steps.
type Build struct {
	ID          string      `json:"buildID"`
	Status      BuildStatus `json:"status"`
	CPUCount    int64       `json:"cpuCount"`
	MemoryMB    int64       `json:"memoryMB"`
	DiskSizeMB  int64       `json:"diskSizeMB"`
	EnvdVersion string      `json:"envdVersion"`
	CreatedAt   time.Time   `json:"createdAt"`
}

// BuildRequest asks for a new build of the named template, making the template if need be.
type BuildRequest struct {
	Name          string   `json:"name"`
	Tags          []string `json:"tags"`
	CPUCount      int64    `json:"cpuCount"`
	MemoryMB      int64    `json:"memoryMB"`
	MinFreeDiskMB *int64   `json:"minFreeDiskMb,omitempty"`
}

// BuildRef identifies a build.
type BuildRef struct {
	TemplateID string `json:"templateID"`
	BuildID    string `json:"buildID"`
}

// BuildStart says what a requested build is made of.
type BuildStart struct {
	FromImage    string        `json:"fromImage,omitempty"`
	FromTemplate string        `json:"fromTemplate,omitempty"`
	Registry     *RegistryAuth `json:"fromImageRegistry,omitempty"`
	Steps        []BuildStep   `json:"steps"`
	StartCmd     string        `json:"startCmd,omitempty"`
	ReadyCmd     string        `json:"readyCmd,omitempty"`
	// Force switches the layer cache off, also for the base image.
	Force bool `json:"force"`
	// Secrets are the values in the steps that an error must not show.
	Secrets []string `json:"-"`
}

// BuildStep is one instruction to E2B's builder.
type BuildStep struct {
	Type      string   `json:"type"`
	Args      []string `json:"args"`
	FilesHash string   `json:"filesHash,omitempty"`
}

// RegistryAuth lets the builder pull a private image.
type RegistryAuth struct {
	Type               string `json:"type"` // registry, aws or gcp
	Username           string `json:"username,omitempty"`
	Password           string `json:"password,omitempty"`
	AWSAccessKeyID     string `json:"awsAccessKeyId,omitempty"`
	AWSSecretAccessKey string `json:"awsSecretAccessKey,omitempty"`
	AWSRegion          string `json:"awsRegion,omitempty"`
	ServiceAccountJSON string `json:"serviceAccountJson,omitempty"`
}

// Secrets returns the values that must never be shown.
func (a *RegistryAuth) Secrets() []string {
	if a == nil {
		return nil
	}
	return []string{a.Password, a.AWSSecretAccessKey, a.ServiceAccountJSON}
}

// BuildProgress is a build's status with one page of its log.
type BuildProgress struct {
	Status BuildStatus `json:"status"`
	Log    []LogEntry  `json:"logEntries"`
	Reason struct {
		Message string `json:"message"`
		// Step is "base", "finalize", a 1-based index into the steps, or empty.
		Step string `json:"step"`
	} `json:"reason"`
}

// LogEntry is a line of a build's output.
type LogEntry struct {
	Level   string `json:"level"`
	Message string `json:"message"`
	Step    string `json:"step"`
}

// RequestBuild registers a new build. If the team has a template of that name, E2B adds the build to it
// without warning. A retry is safe: the new build supersedes a waiting one that shares a tag.
func (c *Client) RequestBuild(ctx context.Context, request BuildRequest) (BuildRef, error) {
	return fetch[BuildRef](ctx, c, call{method: http.MethodPost, path: "/v3/templates", body: request})
}

// StartBuild starts a waiting build. If the build is not waiting, as after a lost reply,
// that is no error: the build's status shows what became of it.
func (c *Client) StartBuild(ctx context.Context, ref BuildRef, start BuildStart) error {
	if start.Steps == nil {
		start.Steps = []BuildStep{}
	}
	err := c.send(ctx, call{
		method: http.MethodPost, path: route("/v2/templates/%s/builds/%s", ref.TemplateID, ref.BuildID),
		body: start, secrets: append(start.Registry.Secrets(), start.Secrets...),
	})
	if errors.Is(err, errBuildNotWaiting) {
		return nil
	}
	return err
}

// BuildProgress reads a build's status and its log from the given entry on.
func (c *Client) BuildProgress(ctx context.Context, ref BuildRef, logOffset int) (BuildProgress, error) {
	return fetch[BuildProgress](ctx, c, call{
		method: http.MethodGet, path: route("/templates/%s/builds/%s/status", ref.TemplateID, ref.BuildID),
		query: url.Values{"logsOffset": {strconv.Itoa(logOffset)}, "limit": {strconv.Itoa(LogPageSize)}},
	})
}
