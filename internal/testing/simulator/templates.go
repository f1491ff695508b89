package simulator

import (
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"
)

type template struct {
	id     string
	team   *team
	names  []name
	public bool
	// snapshotOf is the sandbox whose snapshot created the template, if one did.
	snapshotOf string
	// unfinished is true until the snapshot that created the template has worked.
	unfinished      bool
	missCachedUntil time.Time

	builds      []*build     // oldest first
	assignments []assignment // oldest first

	createdAt, updatedAt time.Time
	lastSpawnedAt        *time.Time
	spawnCount           int
}

func (t *template) position() position { return position{t.createdAt, t.id} }

func (t *template) fullNames() []string { return convert(t.names, name.String) }

func (t *template) aliases() []string { return convert(t.names, func(n name) string { return n.name }) }

func (t *template) firstAlias() string {
	if len(t.names) == 0 {
		return ""
	}
	return t.names[0].name
}

func (s *Server) addTemplate(owner *team, bareName string) *template {
	now := stored(s.clock.now())
	t := &template{id: randomID(20), team: owner, createdAt: now, updatedAt: now}
	if bareName != "" {
		t.names = []name{{owner.slug, bareName}}
	}
	s.templates = append(s.templates, t)
	return t
}

type templateBody struct {
	TemplateID    string     `json:"templateID"`
	Names         []string   `json:"names"`
	Aliases       []string   `json:"aliases"`
	Public        bool       `json:"public"`
	CreatedAt     time.Time  `json:"createdAt"`
	UpdatedAt     time.Time  `json:"updatedAt"`
	LastSpawnedAt *time.Time `json:"lastSpawnedAt"`
	SpawnCount    int        `json:"spawnCount"`
	*defaultBuildBody
	Builds []buildBody `json:"builds,omitzero"`
}

// defaultBuildBody mixes the newest ready default build with the status of the
// newest default build of any kind.
type defaultBuildBody struct {
	BuildID     string      `json:"buildID"`
	BuildStatus BuildStatus `json:"buildStatus"`
	BuildCount  int         `json:"buildCount"`
	CPUCount    int         `json:"cpuCount"`
	MemoryMB    int         `json:"memoryMB"`
	DiskSizeMB  int         `json:"diskSizeMB"`
	EnvdVersion string      `json:"envdVersion"`
	CreatedBy   *userBody   `json:"createdBy"`
}

func (t *template) body() templateBody {
	current := &defaultBuildBody{BuildID: uuid.Nil.String(), BuildStatus: Waiting, BuildCount: len(t.builds)}
	if newest, ok := t.currentTags()[defaultTag]; ok {
		current.BuildStatus = newest.build.status
	}
	if b := t.readyBuild(defaultTag); b != nil {
		current.BuildID, current.EnvdVersion = b.id, envdVersion
		current.CPUCount, current.MemoryMB, current.DiskSizeMB = b.cpuCount, b.memoryMB, b.diskSizeMB()
	}
	return templateBody{
		TemplateID: t.id, Names: t.fullNames(), Aliases: t.aliases(), Public: t.public,
		CreatedAt: t.createdAt, UpdatedAt: t.updatedAt, LastSpawnedAt: t.lastSpawnedAt, SpawnCount: t.spawnCount,
		defaultBuildBody: current,
	}
}

func (s *Server) listTemplates(c *call) (*reply, error) {
	p := c.params()
	request := p.page(false)
	if p.Has("teamID") && p.Get("teamID") != c.team.id {
		p.refuse(badRequest("Team ID param mismatch with the API key"))
	}
	if p.err != nil {
		return nil, p.err
	}
	page, next := paginate(s.templates, request, func(t *template) bool { return t.team == c.team && t.snapshotOf == "" })
	return jsonReply(http.StatusOK, convert(page, (*template).body)).with("X-Next-Token", next), nil
}

// getTemplate takes an ID only, and lists just the builds that have or had a tag.
func (s *Server) getTemplate(c *call) (*reply, error) {
	p := c.params()
	request, id := p.page(false), c.PathValue("templateID")
	t := s.templateByID(id)
	switch {
	case p.err != nil:
		return nil, p.err
	case t == nil:
		return nil, fail(http.StatusNotFound, "Template %s not found", id)
	case t.team != c.team:
		return nil, foreignTemplate(id)
	}
	page, next := paginate(t.builds, request, (*build).isAssigned)
	body := t.body()
	body.Builds = convert(page, (*build).body)
	if !c.cloud {
		body.defaultBuildBody = nil
	}
	return jsonReply(http.StatusOK, body).with("X-Next-Token", next), nil
}

func foreignTemplate(id string) error {
	return fail(http.StatusForbidden, "You don't have access to this sandbox template (%s)", id)
}

func (s *Server) getAlias(c *call) (*reply, error) {
	r, err := c.team.parseOwnReference(c.PathValue("alias"), "Invalid alias format")
	if err != nil {
		return nil, err
	}
	t, _, err := s.resolve(c.team, r.name)
	switch {
	case err != nil:
		s.cacheMiss(c.team, r.name.name)
		return nil, err
	case s.hiddenByCache(t, r.name):
		return nil, templateNotFound(r.name)
	case t.team != c.team:
		return nil, fail(http.StatusForbidden, "You don't have access to this template alias")
	case r.explicitTag && t.readyBuild(r.tagOrDefault()) == nil:
		return nil, fail(http.StatusNotFound, "tag '%s' does not exist for template '%s'", r.tagOrDefault(), r.name)
	}
	return jsonReply(http.StatusOK, struct {
		TemplateID string `json:"templateID"`
		Public     bool   `json:"public"`
	}{t.id, t.public}), nil
}

// templateInPath finds the caller's template by ID or name. A tag is ignored.
func (s *Server) templateInPath(c *call, denial string) (*template, templateRef, error) {
	r, err := c.team.parseOwnReference(c.PathValue("templateID"), "Invalid template ID")
	if err != nil {
		return nil, r, err
	}
	t, err := s.resolveOwn(c.team, r.name, denial)
	return t, r, err
}

const templateDenial = "You don't have access to template '%s'"

func (s *Server) updateTemplate(c *call) (*reply, error) {
	t, err := s.publish(c, false)
	if err != nil {
		return nil, err
	}
	return jsonReply(http.StatusOK, map[string][]string{"names": t.fullNames()}), nil
}

// updateTemplateV1 also claims, as a global name, whatever the path called the template.
func (s *Server) updateTemplateV1(c *call) (*reply, error) {
	if _, err := s.publish(c, true); err != nil {
		return nil, err
	}
	return jsonReply[*struct{}](http.StatusOK, nil), nil
}

func (s *Server) publish(c *call, claimName bool) (*template, error) {
	request, err := decode[struct {
		Public *bool `json:"public"`
	}](c, "TemplateUpdateRequest")
	if err != nil {
		return nil, err
	}
	t, r, err := s.templateInPath(c, templateDenial)
	if err != nil || request.Public == nil {
		return t, err
	}
	t.public = *request.Public
	global := name{name: r.name.name}
	switch holder := s.templateByName(global); {
	case !claimName, !t.public, holder == t:
	case holder == nil:
		t.names = append(t.names, global)
	default:
		return nil, fail(http.StatusConflict, "Public template name '%[1]s' is already taken. Your template is available at '%[2]s/%[1]s'. "+
			"Please update your CLI to remove this error message.", global, c.team.slug)
	}
	return t, nil
}

// deleteTemplate refuses while the caller has a running sandbox of the template, or
// anyone has a paused one. A running build does not prevent it.
func (s *Server) deleteTemplate(c *call) (*reply, error) {
	t, _, err := s.templateInPath(c, templateDenial)
	if err != nil {
		return nil, err
	}
	const inUse = "cannot delete template '%s' because there are %s sandboxes using it"
	if c.team.fleet.uses(t, func(sb *sandbox) bool { return sb.state == Running }) {
		return nil, badRequest(inUse, t.id, Running)
	}
	wasPaused := func(sb *sandbox) bool { return sb.saved != nil }
	if slices.ContainsFunc(s.teams, func(other *team) bool { return other.fleet.uses(t, wasPaused) }) {
		return nil, badRequest(inUse, t.id, Paused)
	}

	// The status of a finished build outlives its template.
	for _, b := range t.builds {
		if b.isActive() {
			s.active = without(s.active, b)
			delete(s.builds, b.id)
		}
	}
	s.templates, t.names = without(s.templates, t), nil
	return emptyReply(http.StatusNoContent), nil
}

// errNoRows is the database's own error, which two routes pass on to the caller.
var errNoRows = fail(http.StatusNotFound, "Error when getting template: failed to scan row after 1 attempts: "+
	"no rows in result set, original error no rows in result set")
