package simulator

import (
	"cmp"
	"fmt"
	"maps"
	"net/http/httptest"
	"strings"
	"time"
)

// Call makes an API request with APIKey, as someone else in the team would. It
// is not logged and meets no fault. The body is JSON, or empty for none; further
// headers are given as name, value, name, value.
func (s *Server) Call(method, path, body string, headers ...string) Reply {
	r := httptest.NewRequest(method, "http://localhost"+path, strings.NewReader(body))
	r.Header.Set("X-API-Key", APIKey)
	r.Header.Set("Content-Type", "application/json")
	for i := 0; i+1 < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	s.act(s.newCall(r)).write(w)
	return Reply{Status: w.Code, Header: w.Header(), Body: w.Body.String()}
}

// TemplateSeed describes a template that was built by other means.
type TemplateSeed struct {
	// Name may be empty, as it is for old templates. A name in use gains a build.
	Name               string
	Tags               []string // "default" if none
	CPUCount, MemoryMB int      // 2 and 1024 if zero
	Public             bool
}

// SeedTemplate gives the team a ready build, which BuildsStarted does not count.
func (s *Server) SeedTemplate(seed TemplateSeed) Build { return s.seedTemplate(s.own, seed) }

func (s *Server) seedTemplate(owner *team, seed TemplateSeed) Build {
	defer s.enter()()
	t := s.templateByName(name{owner.slug, seed.Name})
	if t == nil {
		t = s.addTemplate(owner, seed.Name)
	}
	t.public = t.public || seed.Public
	if len(seed.Tags) == 0 {
		seed.Tags = []string{defaultTag}
	}
	z := size{cpuCount: cmp.Or(seed.CPUCount, 2), memoryMB: cmp.Or(seed.MemoryMB, 1024)}
	return s.addReadyBuild(t, seed.Tags, z, stockResult()).view()
}

// SandboxSeed describes sandboxes that were started by other means.
type SandboxSeed struct {
	Template            string        // "base" if empty
	Timeout             time.Duration // an hour if zero
	AutoPause           bool
	AutoResume          bool
	Paused              bool
	Metadata            map[string]string
	Network             *Network
	AllowInternetAccess *bool
	VolumeMounts        []VolumeMount
}

// SeedSandboxes starts n secured sandboxes whatever the quota, and returns
// their IDs. It panics on a seed that the API would refuse.
func (s *Server) SeedSandboxes(n int, seed SandboxSeed) []string {
	return s.seedSandboxes(s.own, n, seed)
}

func (s *Server) seedSandboxes(owner *team, n int, seed SandboxSeed) []string {
	defer s.enter()()
	request := newSandboxRequest{
		TemplateID: cmp.Or(seed.Template, "base"), Timeout: new(int(cmp.Or(seed.Timeout, time.Hour).Seconds())),
		AutoPause: seed.AutoPause, Secure: true, Metadata: maps.Clone(seed.Metadata),
		Network: seed.Network, AllowInternet: seed.AllowInternetAccess, VolumeMounts: seed.VolumeMounts,
	}
	request.AutoResume.Enabled = seed.AutoResume
	b, err := s.checkNewSandbox(owner, request)
	if err != nil {
		panic(fmt.Sprintf("simulator: invalid sandbox seed: %v", err))
	}
	ids := make([]string, n)
	for i := range ids {
		sb := s.addSandbox(owner, b, request)
		if seed.Paused {
			sb.pause(s.clock.now(), true)
		}
		ids[i] = sb.id
	}
	return ids
}
