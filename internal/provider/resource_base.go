package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
)

// resourceBase gives a resource its client, an identity made of its id, and import by either.
type resourceBase struct{ base }

// fullResource is what every resource of this provider is.
type fullResource interface {
	resource.ResourceWithConfigure
	resource.ResourceWithIdentity
	resource.ResourceWithImportState
	shared() *base
}

func (r *resourceBase) shared() *base { return &r.base }

func resourceNamed(typeName string) resourceBase { return resourceBase{base{typeName: typeName}} }

func (r *resourceBase) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = r.typeName
}

func (r *resourceBase) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.connect(req.ProviderData)
}

func (*resourceBase) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = identityschema.Schema{Attributes: map[string]identityschema.Attribute{
		"id": identityschema.StringAttribute{RequiredForImport: true, Description: "The resource's `id`."},
	}}
}

func (r *resourceBase) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	if r.connected(&resp.Diagnostics) {
		resource.ImportStatePassthroughWithIdentity(ctx, path.Root("id"), path.Root("id"), req, resp)
	}
}

// importResolved is ImportState for a resource that has other names than its ID.
func (r *resourceBase) importResolved(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse, resolve func(string) (id string, err error)) {
	r.ImportState(ctx, req, resp)
	var given string
	if resp.Diagnostics.HasError() || failed(&resp.Diagnostics, resp.State.GetAttribute(ctx, path.Root("id"), &given)) {
		return
	}
	id, err := resolve(given)
	if err != nil {
		resp.Diagnostics.Append(failure(fmt.Sprintf("Cannot import %s %q", r.typeName, given), err))
		return
	}
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), id)...)
	resp.Diagnostics.Append(identify(ctx, &resp.State, resp.Identity)...)
}
