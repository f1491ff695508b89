package simulator

import (
	"net/http"
	"slices"
	"time"
)

type snapshotBody struct {
	SnapshotID string   `json:"snapshotID"`
	Names      []string `json:"names"`
}

func (t *template) snapshotBody(tag string) snapshotBody {
	id := t.id
	if len(t.names) > 0 {
		id = t.names[0].String()
	}
	return snapshotBody{id + ":" + tag, t.fullNames()}
}

// createSnapshot adds a build to whichever template has the name, an ordinary
// one included, and so takes its tag over.
func (s *Server) createSnapshot(c *call) (*reply, error) {
	request, err := decode[struct {
		Name   *string `json:"name"`
		Memory *bool   `json:"memory" check:"cloud"`
	}](c, "SandboxSnapshotRequest")
	if err != nil {
		return nil, err
	}
	var r templateRef
	if request.Name != nil {
		if r, err = c.team.parseOwnReference(*request.Name, "Invalid name"); err != nil {
			return nil, err
		}
	}
	sb, err := s.sandboxInPath(c, Running)
	if err != nil {
		return nil, err
	}
	if err := sb.checkNotSaving("snapshotted"); err != nil {
		return nil, err
	}

	const failed = "Error creating snapshot template"
	t := s.templateByName(name{c.team.slug, r.name.name})
	if t != nil && t.unfinished {
		// The server makes a new template before it finds that the name is taken.
		s.addSnapshotBuild(s.addSnapshotTemplate(sb, ""), sb, r).finish(s.clock.now(), failure{message: failed})
		return nil, fail(http.StatusInternalServerError, failed)
	}
	if t == nil {
		t = s.addSnapshotTemplate(sb, r.name.name)
	}
	b := s.addSnapshotBuild(t, sb, r)
	if err := s.checkpoint(c, sb, "snapshotted", failed); err != nil {
		b.finish(s.clock.now(), failure{message: err.Error()})
		return nil, err
	}
	b.result = sb.build.result
	b.result.machine, b.result.disk = sb.machine, sb.disk
	b.finish(s.clock.now(), failure{})
	t.unfinished, t.missCachedUntil = false, time.Time{}
	return jsonReply(http.StatusCreated, t.snapshotBody(r.tagOrDefault())), nil
}

// addSnapshotTemplate comes before the checkpoint, and stays when that fails.
// Only a checkpoint that works clears a cached miss of the name.
func (s *Server) addSnapshotTemplate(source *sandbox, bareName string) *template {
	t := s.addTemplate(source.team, bareName)
	t.snapshotOf, t.unfinished = source.id, true
	if s.config.SharedNameCache {
		s.cacheMiss(source.team, bareName)
	}
	t.missCachedUntil = s.cachedMisses[name{source.team.slug, bareName}]
	return t
}

func (s *Server) addSnapshotBuild(t *template, source *sandbox, r templateRef) *build {
	b := s.addBuild(t, []string{r.tagOrDefault()}, source.build.size)
	b.status = Building
	return b
}

// cacheMiss remembers for five minutes that no template has the name.
func (s *Server) cacheMiss(caller *team, bareName string) {
	if n, now := (name{caller.slug, bareName}), s.clock.now(); now.After(s.cachedMisses[n]) {
		s.cachedMisses[n] = now.Add(5 * time.Minute)
	}
}

// hiddenByCache reports whether a look-up of the template by n meets a cached miss.
func (s *Server) hiddenByCache(t *template, n name) bool {
	return n.name != t.id && s.clock.now().Before(t.missCachedUntil)
}

// listSnapshots has one item for a template, under the tag of its newest ready build.
func (s *Server) listSnapshots(c *call) (*reply, error) {
	p := c.params()
	request, source := p.page(false), p.Get("sandboxID")
	var r templateRef
	if p.Get("name") != "" {
		var err error
		r, err = c.team.parseOwnReference(p.Get("name"), "Invalid name")
		p.refuse(err)
	}
	if p.err != nil {
		return nil, p.err
	}
	page, next := paginate(s.templates, request, func(t *template) bool {
		named := r.name.name == "" || r.name.name == t.id || slices.Contains(t.aliases(), r.name.name)
		return t.team == c.team && t.snapshotOf != "" && (source == "" || source == t.snapshotOf) && named && t.newestReadyTag(r) != ""
	})
	bodies := convert(page, func(t *template) snapshotBody { return t.snapshotBody(t.newestReadyTag(r)) })
	return jsonReply(http.StatusOK, bodies).with("X-Next-Token", next), nil
}

// newestReadyTag considers only the reference's tag, if it has one.
func (t *template) newestReadyTag(r templateRef) string {
	for _, a := range slices.Backward(t.assignments) {
		if a.build.status == Ready && (!r.explicitTag || a.tag == r.tagOrDefault()) {
			return a.tag
		}
	}
	return ""
}
