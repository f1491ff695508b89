package simulator

import (
	"net/http"
	"slices"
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
	t := s.templateByName(name{c.team.slug, r.name.name})
	if t == nil {
		t = s.addTemplate(c.team, r.name.name)
		t.snapshotOf = sb.id
	}
	contents := sb.build.result
	contents.machine = sb.machine
	s.addReadyBuild(t, []string{r.tagOrDefault()}, sb.build.size, contents)
	sb.record(eventCheckpointed, s.clock.now())
	return jsonReply(http.StatusCreated, t.snapshotBody(r.tagOrDefault())), nil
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

// newestReadyTag keeps to the reference's tag, if it has one.
func (t *template) newestReadyTag(r templateRef) string {
	for _, a := range slices.Backward(t.assignments) {
		if a.build.status == Ready && (!r.explicitTag || a.tag == r.tagOrDefault()) {
			return a.tag
		}
	}
	return ""
}
