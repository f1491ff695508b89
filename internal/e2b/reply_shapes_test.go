package e2b

import (
	"errors"
	"fmt"
	"net/http"
	"testing"
)

func TestAReplyOfTheWrongShapeIsAnError(t *testing.T) {
	ctx := t.Context()
	errorOf := func(_ any, err error) error { return err }
	// Each read comes with replies that name an object but lack what callers decide by.
	for name, read := range map[string]struct {
		call    func(c *Client) error
		partial []string
	}{
		"sandboxes": {
			func(c *Client) error { return errorOf(Collect(c.Sandboxes(ctx, SandboxFilter{}), 0)) },
			[]string{`[{"sandboxID": "i1"}]`, `[{"sandboxID": "i1", "state": "running"}]`, `{"sandboxes": []}`},
		},
		"sandbox":   {func(c *Client) error { return errorOf(c.Sandbox(ctx, "i1")) }, []string{`[]`, `{"sandboxID": "i1"}`}},
		"snapshots": {func(c *Client) error { return errorOf(Collect(c.Snapshots(ctx, SnapshotFilter{}), 0)) }, nil},
		"templates": {func(c *Client) error { return errorOf(Collect(c.Templates(ctx), 0)) }, nil},
		"template":  {func(c *Client) error { return errorOf(c.Template(ctx, "t")) }, []string{`{"templateID": "t"}`, `{"templateID": "t", "builds": [{}]}`}},
		"tags":      {func(c *Client) error { return errorOf(c.Tags(ctx, "t")) }, []string{`[{"tag": "v1"}]`}},
		"build":     {func(c *Client) error { return errorOf(c.RequestBuild(ctx, BuildRequest{})) }, []string{`{"buildID": "b"}`}},
		"upload":    {func(c *Client) error { return errorOf(c.UploadSlot(ctx, "t", "h")) }, nil},
		"events":    {func(c *Client) error { return errorOf(Collect(c.SandboxEvents(ctx, EventFilter{}), 0)) }, []string{`[{"id": "e"}]`}},
		"logs": {
			func(c *Client) error { return errorOf(Collect(c.SandboxLogs(ctx, "i1", SandboxLogFilter{}), 0)) },
			[]string{`{"logs": null}`, `{"logs": [{}]}`},
		},
		"sandbox metrics": {func(c *Client) error { return errorOf(c.SandboxMetrics(ctx, "i1", Period{})) }, nil},
		"team metrics":    {func(c *Client) error { return errorOf(c.TeamMetrics(ctx, "t", Period{})) }, nil},
		"peak":            {func(c *Client) error { return errorOf(c.TeamPeak(ctx, "t", SandboxStartRate, Period{})) }, nil},
		"limits":          {func(c *Client) error { return errorOf(c.TeamLimits(ctx)) }, []string{`{"limits": {}}`}},
		"status":          {func(c *Client) error { return errorOf(c.TeamStatus(ctx)) }, nil},
		"volumes":         {func(c *Client) error { return errorOf(c.FindVolume(ctx, "v")) }, []string{`[{"volumeID": "v"}]`}},
		"webhooks":        {func(c *Client) error { return errorOf(c.FindWebhook(ctx, "w")) }, []string{`[{"id": "w"}]`}},
		"API keys":        {func(c *Client) error { return errorOf(c.FindAPIKey(ctx, "k")) }, nil},
		"secret":          {func(c *Client) error { return errorOf(c.Secret(ctx, "s")) }, []string{`{"secretID": "s"}`}},
	} {
		for _, body := range append(read.partial, ``, `null`, `{}`, `[{}]`, `[null]`, `"ok"`, `{"error": "no"}`) {
			err := read.call(answeredBy(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }))
			if !errors.Is(err, ErrNotE2B) {
				t.Errorf("%s: %s gave %v", name, body, err)
			}
		}
	}
}
