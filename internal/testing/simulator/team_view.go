package simulator

import "slices"

// TeamView seeds and inspects any one team. Each method is like the Server's
// method of the same name, which acts on the team of [APIKey].
type TeamView struct {
	server *Server
	team   *team
}

// Team returns the view of a team, such as [OtherTeamID]. It panics if there is none.
func (s *Server) Team(id string) TeamView {
	defer s.enter()()
	t := s.teamByID(id)
	if t == nil {
		panic("simulator: no team " + id)
	}
	return TeamView{s, t}
}

// NewAPIKey gives the team another key, and returns it.
func (v TeamView) NewAPIKey() string {
	defer v.server.enter()()
	return v.server.addKey(v.team, "rotated").Value
}

// Call makes an API request with the team's first key.
func (v TeamView) Call(method, path, body string, headers ...string) Reply {
	return v.server.Call(method, path, body, slices.Concat([]string{"X-API-Key", v.APIKeys()[0].Value}, headers)...)
}

// SeedTemplate gives the team a ready build.
func (v TeamView) SeedTemplate(seed TemplateSeed) Build { return v.server.seedTemplate(v.team, seed) }

// SeedSandboxes starts n sandboxes in the team, and returns their IDs.
func (v TeamView) SeedSandboxes(n int, seed SandboxSeed) []string {
	return v.server.seedSandboxes(v.team, n, seed)
}

// Sandboxes returns the team's running and paused sandboxes.
func (v TeamView) Sandboxes() []Sandbox {
	defer v.server.enter()()
	return convert(v.team.fleet.sandboxes, (*sandbox).view)
}

// Templates returns the team's templates and snapshots.
func (v TeamView) Templates() []Template {
	defer v.server.enter()()
	return convert(filter(v.server.templates, func(t *template) bool { return t.team == v.team }), (*template).view)
}

// Volumes returns the team's volumes.
func (v TeamView) Volumes() []Volume { return copies(v.server, &v.team.volumes) }

// Secrets returns the team's secrets.
func (v TeamView) Secrets() []Secret { return copies(v.server, &v.team.secrets) }

// Webhooks returns the team's webhooks.
func (v TeamView) Webhooks() []Webhook { return copies(v.server, &v.team.webhooks) }

// APIKeys returns the team's keys.
func (v TeamView) APIKeys() []Key { return copies(v.server, &v.team.keys) }

// copies takes a pointer, so that the list is read under the lock.
func copies[T any](s *Server, list *[]*T) []T {
	defer s.enter()()
	return convert(*list, func(item *T) T { return *item })
}
