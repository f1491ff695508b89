package e2b

import "context"

// CheckTagName gives an ExistsError if the template has the tag. The default tag
// counts as free, since it can only ever be moved.
func (c *Client) CheckTagName(ctx context.Context, templateID, tag string) error {
	if tag == DefaultTag {
		return nil
	}
	tags, err := c.Tags(ctx, templateID)
	if err != nil || tags[tag] == "" {
		return err
	}
	return &ExistsError{"tag", tag, Reference(templateID, tag)}
}

// CreateTag points a new tag at a ready build, or gives an ExistsError.
func (c *Client) CreateTag(ctx context.Context, ref BuildRef, tag string) error {
	defer c.Lock(ref.TemplateID)()
	if err := c.CheckTagName(ctx, ref.TemplateID, tag); err != nil {
		return err
	}
	// An assignment is safe to repeat, so only an interrupt or the last try can leave it in doubt.
	ctx, cancel := WithGracePeriod(ctx)
	defer cancel()
	err := c.AssignTags(ctx, ref.TemplateID, ref.BuildID, []string{tag})
	if err != nil && MayHaveActed(err) {
		if tags, _ := c.Tags(ctx, ref.TemplateID); tags[tag] == ref.BuildID {
			return nil
		}
	}
	return err
}
