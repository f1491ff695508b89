package simulator

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/reference"
)

// timeTolerance covers the real server's own latency and its once-a-second polls.
const timeTolerance = 1500 * time.Millisecond

var (
	// randomValue matches template and sandbox IDs, UUIDs, API keys and secret IDs.
	randomValue = regexp.MustCompile(`^([a-z0-9]{20,21}|[0-9a-f-]{36}|e2b_[0-9a-f]{40}|sec_[a-z0-9]{26})$`)

	// standIns are the fields whose values the recordings' stand-ins made up, or
	// which are random and never sent back. Only their presence and type count.
	standIns = regexp.MustCompile(`/(url|token|envdAccessToken|trafficAccessToken|pid|maskedValue(Pre|Suf)fix|(logs|logEntries)/\d+(/message)?)$`)

	// lagging are the counters that the real server writes every 20 s, and
	// which other recordings had moved. The simulator writes them at once.
	lagging = regexp.MustCompile(`/(spawnCount|lastSpawnedAt)$`)
)

// comparison collects the differences between a recorded reply and the simulator's.
type comparison struct {
	*replayer
	timed       bool
	unlike      string
	differences []string
}

// compare passes over the paths that match unlike, if that is set.
func (r *replayer) compare(want reference.Response, got *httptest.ResponseRecorder, timed bool, unlike string) []string {
	c := &comparison{replayer: r, timed: timed, unlike: unlike}
	if want.Status != got.Code {
		return []string{fmt.Sprintf("status %d %s, want %d %s", got.Code, got.Body, want.Status, want.Body)}
	}
	if want.Headers != nil {
		for _, name := range []string{"Content-Type", "X-Total-Running", "Cache-Control", "Location", "Retry-After"} {
			c.values(name, want.Header().Get(name), got.Header().Get(name))
		}
		wantToken, gotToken := want.Header().Get("X-Next-Token"), got.Header().Get("X-Next-Token")
		c.values("has X-Next-Token", wantToken != "", gotToken != "")
		if wantToken != "" {
			r.ids[url.QueryEscape(wantToken)] = url.QueryEscape(gotToken)
		}
	}
	framed := want.Frames != nil
	c.values("", parseBody(want.Bytes(), framed), parseBody(got.Body.Bytes(), framed))
	return c.differences
}

// parseBody returns JSON as a tree, a stream as a list of flags and trees, and the rest as text.
func parseBody(body []byte, framed bool) any {
	if framed {
		var frames []any
		for len(body) >= 5 {
			end := min(len(body), 5+int(binary.BigEndian.Uint32(body[1:])))
			frames, body = append(frames, body[0], parseBody(body[5:end], false)), body[end:]
		}
		return frames
	}
	var tree any
	if json.Unmarshal(body, &tree) != nil {
		return string(body)
	}
	return tree
}

func (c *comparison) differ(path string, want, got any) {
	c.differences = append(c.differences, fmt.Sprintf("%s is %#v, want %#v", path, got, want))
}

func (c *comparison) values(path string, want, got any) {
	if lagging.MatchString(path) || c.unlike != "" && regexp.MustCompile(c.unlike).MatchString(path) {
		return
	}
	if fmt.Sprintf("%T", want) != fmt.Sprintf("%T", got) {
		c.differ(path, want, got)
		return
	}
	switch want := want.(type) {
	case map[string]any:
		got, _ := got.(map[string]any)
		c.objects(path, want, got)
	case []any:
		got, _ := got.([]any)
		c.arrays(path, want, got)
	case string:
		got, _ := got.(string)
		c.strings(path, want, got)
	default:
		if want != got && !standIns.MatchString(path) {
			c.differ(path, want, got)
		}
	}
}

func (c *comparison) objects(path string, want, got map[string]any) {
	wantKeys, gotKeys := slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got))
	if !slices.Equal(wantKeys, gotKeys) {
		c.differ(path+" keys", wantKeys, gotKeys)
		return
	}
	for _, key := range wantKeys {
		c.values(path+"/"+key, want[key], got[key])
	}
}

func (c *comparison) arrays(path string, want, got []any) {
	if len(want) != len(got) {
		c.differ(path+" length", len(want), len(got))
		return
	}
	if path == "/tags" { // The real order is random.
		byText := func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) }
		slices.SortFunc(want, byText)
		slices.SortFunc(got, byText)
	}
	for i := range want {
		c.values(fmt.Sprintf("%s/%d", path, i), want[i], got[i])
	}
}

func (c *comparison) strings(path, want, got string) {
	wantTime, notTime := time.Parse(time.RFC3339Nano, want)
	gotTime, err := time.Parse(time.RFC3339Nano, got)
	id, tag, _ := strings.Cut(want, ":")
	ours, ourTag, _ := strings.Cut(got, ":")
	_, known := c.ids[id]
	switch {
	case c.translate(want) == got, standIns.MatchString(path), strings.HasPrefix(want, "stand-in:"):
	case notTime == nil && err == nil && (!c.timed || gotTime.Sub(wantTime).Abs() < timeTolerance):
	case !known && tag == ourTag && len(id) == len(ours) && randomValue.MatchString(id) && !c.isTaken(ours) && !isNilUUID(id) && !isNilUUID(ours):
		c.ids[id] = ours
	default:
		c.differ(path, c.translate(want), got)
	}
}

func (c *comparison) isTaken(ours string) bool {
	return slices.Contains(slices.Collect(maps.Values(c.ids)), ours)
}

func isNilUUID(text string) bool { return strings.Trim(text, "0-") == "" }
