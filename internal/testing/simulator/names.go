package simulator

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

const defaultTag = "default"

var (
	validName = regexp.MustCompile(`^[a-z0-9_-]+$`)
	validTag  = regexp.MustCompile(`^[a-z0-9_.-]+$`)
)

// name is a template's name. A global one has no namespace.
type name struct{ namespace, name string }

func (n name) String() string {
	if n.namespace == "" {
		return n.name
	}
	return n.namespace + "/" + n.name
}

// templateRef is [namespace/]name[:tag], where the name may be an ID.
type templateRef struct {
	name
	// tag is empty for ":default" too, which only explicitTag tells apart.
	tag         string
	explicitTag bool
}

func (r templateRef) tagOrDefault() string { return cmp.Or(r.tag, defaultTag) }

func normalise(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

// parseReference parses a template reference. Its errors read "<complaint>: <reason>".
func parseReference(text, complaint string) (templateRef, error) {
	full, tag, tagged := strings.Cut(strings.TrimSpace(text), ":")
	namespace, bare, namespaced := strings.Cut(full, "/")
	if !namespaced {
		namespace, bare = "", full
	}
	r := templateRef{name{normalise(namespace), normalise(bare)}, normalise(tag), tagged}
	switch {
	case tagged && !validTag.MatchString(r.tag):
		return r, badRequest("%s: invalid tag: %s", complaint, tag)
	case namespaced && !validName.MatchString(r.namespace):
		return r, badRequest("%s: invalid namespace: %s", complaint, namespace)
	case !validName.MatchString(r.name.name):
		return r, badRequest("%s: invalid template ID: %s", complaint, bare)
	case r.tag == defaultTag:
		r.tag = ""
	}
	return r, nil
}

// parseOwnReference also refuses another team's namespace.
func (t *team) parseOwnReference(text, complaint string) (templateRef, error) {
	r, err := parseReference(text, complaint)
	if err == nil && r.namespace != "" && r.namespace != t.slug {
		err = badRequest("namespace '%s' must match your team '%s'", r.namespace, t.slug)
	}
	return r, err
}

// parseTags lower-cases tags and drops repeats.
func parseTags(tags []string) ([]string, error) {
	var parsed []string
	for _, text := range tags {
		tag := normalise(text)
		if err := checkTag(tag, text); err != nil {
			return nil, badRequest("Invalid tag: invalid tag '%s': %v", text, err)
		}
		if !slices.Contains(parsed, tag) {
			parsed = append(parsed, tag)
		}
	}
	return parsed, nil
}

func checkTag(tag, asWritten string) error {
	switch {
	case !validTag.MatchString(tag):
		return fmt.Errorf("invalid tag: %s", asWritten)
	case isUUID(tag):
		return errors.New("tag cannot be a UUID")
	}
	return nil
}

func (s *Server) templateByID(id string) *template {
	return find(s.templates, func(t *template) bool { return t.id == id })
}

func (s *Server) templateByName(n name) *template {
	return find(s.templates, func(t *template) bool { return slices.Contains(t.names, n) })
}

// resolve looks a bare name up in the team's namespace, then among global
// names, then as an ID. It also returns the name that matched.
func (s *Server) resolve(caller *team, n name) (*template, name, error) {
	own := name{cmp.Or(n.namespace, caller.slug), n.name}
	if t := s.templateByName(own); t != nil {
		return t, own, nil
	}
	if n.namespace == "" {
		if t := cmp.Or(s.templateByName(n), s.templateByID(n.name)); t != nil {
			return t, n, nil
		}
	}
	return nil, n, templateNotFound(n)
}

// resolveOwn is resolve for a template that the caller must own. denial is the format
// of the error message, and takes the name.
func (s *Server) resolveOwn(caller *team, n name, denial string) (*template, error) {
	t, _, err := s.resolve(caller, n)
	if err == nil && s.config.SharedNameCache && s.hiddenByCache(t, n) {
		return nil, templateNotFound(n)
	}
	if err == nil && t.team != caller {
		return nil, fail(http.StatusForbidden, denial, n)
	}
	return t, err
}

// resolveBuild returns the ready build that a reference launches. Another
// team's private template looks like a missing one.
func (s *Server) resolveBuild(caller *team, r templateRef) (*build, error) {
	t, matched, err := s.resolve(caller, r.name)
	if err != nil || t.team != caller && !t.public {
		return nil, templateNotFound(r.name)
	}
	if b := t.readyBuild(r.tagOrDefault()); b != nil {
		return b, nil
	}
	return nil, fail(http.StatusNotFound, "tag '%s' does not exist for template '%s'", r.tagOrDefault(), matched)
}

func templateNotFound(n name) error { return fail(http.StatusNotFound, "template '%s' not found", n) }
