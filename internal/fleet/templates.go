package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/policy"
)

// resolveTemplates returns the policies with template IDs in place of names and references,
// and the names that E2B does not know. A tag is dropped: no read tells which one a sandbox came from.
func (s *sweep) resolveTemplates(ctx context.Context, policies []policy.Policy, sandboxes []e2b.ListedSandbox) (resolved []policy.Policy, unknown []string, err error) {
	ids := map[string]string{}
	for _, sandbox := range sandboxes {
		ids[sandbox.TemplateID] = sandbox.TemplateID
	}
	for _, p := range policies {
		p.Match.Templates = slices.Clone(p.Match.Templates)
		for i, reference := range p.Match.Templates {
			name := e2b.ParseTemplateRef(strings.ToLower(reference)).Template
			if _, seen := ids[name]; !seen {
				ids[name], err = s.templateID(ctx, name)
				if errors.Is(err, e2b.ErrNotFound) {
					unknown = append(unknown, name)
				} else if err != nil {
					return nil, nil, fmt.Errorf("looking up the template %q of the policy %q: %w", name, p.Name, err)
				}
			}
			p.Match.Templates[i] = ids[name]
		}
		resolved = append(resolved, p)
	}
	return resolved, unknown, nil
}

// templateID resolves a name. Another team's template can be resolved only through a sandbox that uses it. Without one,
// the result is "" if E2B confirms that the template exists, and ErrNotFound if the name might as well be misspelt.
func (s *sweep) templateID(ctx context.Context, name string) (string, error) {
	id, err := s.api.ResolveTemplate(ctx, name)
	exists := errors.Is(err, e2b.ErrAccessDenied)
	if !exists && !errors.Is(err, e2b.ErrInvalidRequest) {
		return id, err
	}
	id, err = s.api.PublicTemplateID(ctx, name)
	if id != "" || err != nil || exists {
		return id, err
	}
	return "", e2b.ErrNotFound
}
