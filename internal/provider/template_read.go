package provider

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/builder"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// importedContentTag is as much of an imported build's content hash as E2B can tell.
// It lets the first plan see that the configuration describes this very build.
const importedContentTag note[string] = "imported_content_tag"

func (r *templateResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	refresh(ctx, &r.resourceBase, req, resp, func(state *templateModel) error {
		seen, err := r.builder().Inspect(ctx, state.ID.ValueString(), state.pinnedBuild())
		if err != nil {
			return err
		}
		state.observe(seen)
		if !state.hasSource() {
			resp.Diagnostics.Append(importedContentTag.set(ctx, resp.Private, seen.ContentTag())...)
		}
		return nil
	})
}

// pinnedBuild is empty when state should follow what users launch: a template
// without a source is built elsewhere, and its new builds are no drift to undo.
func (m templateModel) pinnedBuild() string {
	if !m.hasSource() && slices.Contains(stringsOf(m.Tags), e2b.DefaultTag) {
		return ""
	}
	return m.BuildID.ValueString()
}

// observe brings state in line with E2B. A managed tag that was moved drops out of tags, so that the plan puts it back.
func (m *templateModel) observe(seen builder.Inspection) {
	template, tags := seen.Template, seen.UserTags()
	fullName := template.FullName(m.Name.ValueString())
	if imported := m.Name.IsNull(); imported {
		m.Name = types.StringValue(cmp.Or(e2b.BareName(fullName), template.ID))
		m.KeepBuilds = types.Int64Value(defaultKeepBuilds)
		m.Steps = types.ListValueMust(m.Steps.ElementType(context.Background()), nil)
	} else {
		managed := stringsOf(m.Tags)
		tags = slices.DeleteFunc(tags, func(tag string) bool { return !slices.Contains(managed, tag) })
	}
	if seen.IsUnfinished() {
		// Shown as a tag to remove, since it would let another configuration take the template over.
		tags = append(tags, builder.CreatingTag)
	}
	m.FullName, m.Public, m.Tags = stringOrNull(fullName), types.BoolValue(template.Public), stringSet(tags)

	if seen.Build.ID != m.BuildID.ValueString() {
		m.ContentHash = types.StringNull()
	}
	m.buildOutputs = outputsOf(template.ID, seen.Build)
	if !m.hasSource() {
		m.CPUCount, m.MemoryMB = int64OrNull(seen.Build.CPUCount), int64OrNull(seen.Build.MemoryMB)
	}
}

// ImportState takes a name as well as an ID.
func (r *templateResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	r.resourceBase.ImportState(ctx, req, resp)
	if req.ID == "" || resp.Diagnostics.HasError() {
		return
	}
	id, err := r.api.ResolveTemplate(ctx, req.ID)
	if err != nil {
		resp.Diagnostics.Append(failure("Cannot import template "+req.ID, err))
		return
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), id)...)
}
