package e2b

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"time"
)

// Tags maps each tag to the ID of the build that it was last assigned to. That build may be unfinished or failed.
type Tags map[string]string

// Of returns the tags that point at a build, sorted.
func (t Tags) Of(buildID string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t)), func(tag string) bool { return t[tag] != buildID })
}

type listedTag struct {
	Tag       string    `json:"tag"`
	BuildID   string    `json:"buildID"`
	CreatedAt time.Time `json:"createdAt"`
}

func (c *Client) listTags(ctx context.Context, templateID string) ([]listedTag, error) {
	return fetch[[]listedTag](ctx, c, call{
		method: http.MethodGet, path: route("/templates/%s/tags", templateID), subject: "template",
	})
}

// Tags reads a template's tags.
func (c *Client) Tags(ctx context.Context, templateID string) (Tags, error) {
	list, err := c.listTags(ctx, templateID)
	tags := make(Tags, len(list))
	for _, assigned := range list {
		tags[assigned.Tag] = assigned.BuildID
	}
	return tags, err
}

// TagsOldestFirst lists a template's tags by when each was last assigned, in the same order for every caller.
func (c *Client) TagsOldestFirst(ctx context.Context, templateID string) ([]string, error) {
	list, err := c.listTags(ctx, templateID)
	slices.SortFunc(list, func(a, b listedTag) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.Tag, b.Tag))
	})
	tags := make([]string, len(list))
	for i, assigned := range list {
		tags[i] = assigned.Tag
	}
	return tags, err
}

// AssignTags points the tags at a ready build, all at once.
func (c *Client) AssignTags(ctx context.Context, templateID, buildID string, tags []string) error {
	if len(tags) == 0 {
		return nil
	}
	type assignment struct {
		Target string   `json:"target"`
		Tags   []string `json:"tags"`
	}
	return c.send(ctx, call{
		method: http.MethodPost, path: "/templates/tags", subject: "template",
		body: assignment{Reference(templateID, buildID), tags},
	})
}

// DeleteTags removes tags. A build that loses its last one can never be launched or tagged again.
func (c *Client) DeleteTags(ctx context.Context, templateID string, tags []string) error {
	if len(tags) == 0 {
		return nil
	}
	type removal struct {
		Name string   `json:"name"`
		Tags []string `json:"tags"`
	}
	return c.send(ctx, call{
		method: http.MethodDelete, path: "/templates/tags", subject: "template", body: removal{templateID, tags},
	})
}
