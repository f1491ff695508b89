package core

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
)

// ResourceBase gives a resource its client, an identity made of its id, and import by either.
type ResourceBase struct{ Base }

// Resource is what every resource of this provider is.
type Resource interface {
	resource.ResourceWithConfigure
	resource.ResourceWithIdentity
	resource.ResourceWithImportState
	TeamRules() TeamRules
	base() *Base
}

func (r *ResourceBase) base() *Base { return &r.Base }

func NewResourceBase(typeName string) ResourceBase { return ResourceBase{Base{TypeName: typeName}} }

func (r *ResourceBase) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.TypeName
}

func (r *ResourceBase) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.connect(req.ProviderData)
}

func (*ResourceBase) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = identityschema.Schema{Attributes: map[string]identityschema.Attribute{
		"id": identityschema.StringAttribute{RequiredForImport: true, Description: "The resource's `id`."},
	}}
}

func (r *ResourceBase) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	if r.Connected(&resp.Diagnostics) {
		resource.ImportStatePassthroughWithIdentity(ctx, path.Root("id"), path.Root("id"), req, resp)
	}
}

// ImportResolved is ImportState for a resource that has other names than its ID.
func (r *ResourceBase) ImportResolved(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse, resolve func(string) (id string, err error)) {
	r.ImportState(ctx, req, resp)
	var given string
	if resp.Diagnostics.HasError() || AppendFailed(&resp.Diagnostics, resp.State.GetAttribute(ctx, path.Root("id"), &given)) {
		return
	}
	id, err := resolve(given)
	if err != nil {
		resp.Diagnostics.Append(ErrorDiagnostic(fmt.Sprintf("Cannot import %s %q", r.TypeName, given), err))
		return
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), id)...)
	resp.Diagnostics.Append(identify(ctx, &resp.State, resp.Identity)...)
}
