package simulator

import (
	"maps"
	"net/http"
	"slices"
	"time"
)

// assignment is an entry in a template's history of tags. Moving a tag adds
// one; only deleting the tag removes any.
type assignment struct {
	tag   string
	build *build
	at    time.Time
}

const tagDenial = "You don't have access to sandbox template '%s'"

func (s *Server) assign(b *build, tags []string) {
	for _, tag := range tags {
		b.template.assignments = append(b.template.assignments, assignment{tag, b, stored(s.clock.now())})
	}
}

// readyBuild returns the newest ready build with a tag or an ID, or nil.
func (t *template) readyBuild(tagOrID string) *build {
	for _, a := range slices.Backward(t.assignments) {
		if (a.tag == tagOrID || a.build.id == tagOrID) && a.build.status == Ready {
			return a.build
		}
	}
	return nil
}

// currentTags returns each tag's newest assignment, whatever became of its build.
func (t *template) currentTags() map[string]assignment {
	current := map[string]assignment{}
	for _, a := range t.assignments {
		current[a.tag] = a
	}
	return current
}

// tags returns the tags that the build has or had.
func (b *build) tags() []string {
	own := filter(b.template.assignments, func(a assignment) bool { return a.build == b })
	return convert(own, func(a assignment) string { return a.tag })
}

func (b *build) isAssigned() bool { return len(b.tags()) > 0 }

// overlaps reports whether b is a build of t under any of the tags.
func (b *build) overlaps(t *template, tags []string) bool {
	return b.template == t && slices.ContainsFunc(b.tags(), func(tag string) bool { return slices.Contains(tags, tag) })
}

func (s *Server) listTags(c *call) (*reply, error) {
	type tagBody struct {
		Tag       string    `json:"tag"`
		BuildID   string    `json:"buildID"`
		CreatedAt time.Time `json:"createdAt"`
	}
	t, _, err := s.templateInPath(c, tagDenial)
	if err != nil {
		return nil, err
	}
	current := t.currentTags()
	return jsonReply(http.StatusOK, convert(slices.Sorted(maps.Keys(current)), func(tag string) tagBody {
		return tagBody{tag, current[tag].build.id, current[tag].at}
	})), nil
}

// tagChange is a request to assign or delete tags, checked and resolved.
type tagChange struct {
	template  *template
	reference templateRef
	tags      []string
}

func (s *Server) parseTagChange(caller *team, target string, tags []string) (change tagChange, err error) {
	if len(tags) == 0 {
		return change, badRequest("At least one tag is required")
	}
	if change.reference, err = caller.parseOwnReference(target, "Invalid template name"); err != nil {
		return change, err
	}
	if change.template, err = s.resolveOwn(caller, change.reference.name, tagDenial); err != nil {
		return change, err
	}
	change.tags, err = parseTags(tags)
	return change, err
}

func (s *Server) assignTags(c *call) (*reply, error) {
	request, err := decode[struct {
		Target string   `json:"target" check:"required"`
		Tags   []string `json:"tags" check:"required"`
	}](c, "AssignTemplateTagsRequest")
	if err != nil {
		return nil, err
	}
	change, err := s.parseTagChange(c.team, request.Target, request.Tags)
	if err != nil {
		return nil, err
	}
	source := change.reference.tagOrDefault()
	b := change.template.readyBuild(source)
	if b == nil {
		return nil, fail(http.StatusNotFound, "Template '%s' with tag '%s' not found", request.Target, source)
	}
	s.assign(b, change.tags)
	return jsonReply(http.StatusCreated, struct {
		BuildID string   `json:"buildID"`
		Tags    []string `json:"tags"`
	}{b.id, reordered(change.tags)}), nil
}

func (s *Server) deleteTags(c *call) (*reply, error) {
	request, err := decode[struct {
		Name string   `json:"name" check:"required"`
		Tags []string `json:"tags" check:"required"`
	}](c, "DeleteTemplateTagsRequest")
	if err != nil {
		return nil, err
	}
	change, err := s.parseTagChange(c.team, request.Name, request.Tags)
	switch {
	case err != nil:
		return nil, err
	case change.reference.tag != "":
		return nil, badRequest("Template name should not contain a tag, use the 'tags' field instead")
	case slices.Contains(change.tags, defaultTag):
		return nil, badRequest("Cannot delete the 'default' tag")
	}
	t := change.template
	t.assignments = slices.DeleteFunc(t.assignments, func(a assignment) bool { return slices.Contains(change.tags, a.tag) })
	return emptyReply(http.StatusNoContent), nil
}

// reordered stands for the random order in which the real server echoes tags.
func reordered(tags []string) []string {
	tags = slices.Clone(tags)
	slices.Reverse(tags)
	return tags
}
