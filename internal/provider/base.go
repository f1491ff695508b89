package provider

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// base is what every type has: its name, and the client.
type base struct {
	typeName string
	// api is nil during validation, and during a plan whose provider block has unknown values.
	api *e2b.Client
}

func (b *base) connect(providerData any) { b.api, _ = providerData.(*e2b.Client) }

// connected is for what cannot wait until the provider block is known.
func (b *base) connected(diags *diag.Diagnostics) bool {
	if b.api == nil {
		diags.AddError("The E2B provider's settings are not known yet",
			"The provider block depends on values that only an apply gives, so "+b.typeName+" cannot reach E2B during this plan. "+
				"Add depends_on for what makes those values, or apply that first with -target.")
	}
	return b.api != nil
}

// dataSourceBase leaves a data source only Schema and Read to write.
type dataSourceBase struct{ base }

func dataSourceNamed(typeName string) dataSourceBase { return dataSourceBase{base{typeName: typeName}} }

func (d *dataSourceBase) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = d.typeName
}

func (d *dataSourceBase) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.connect(req.ProviderData)
}

// readData is a data source's Read: fill completes the model that the configuration gave.
func readData[M any](ctx context.Context, d *dataSourceBase, req datasource.ReadRequest, resp *datasource.ReadResponse, fill func(*M) error) {
	var model M
	if !d.connected(&resp.Diagnostics) || failed(&resp.Diagnostics, req.Config.Get(ctx, &model)) {
		return
	}
	if err := fill(&model); err != nil {
		resp.Diagnostics.Append(failure("Cannot read "+d.typeName, err))
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, &model)...)
}

// actionBase leaves an action only Schema and Invoke to write.
type actionBase struct{ base }

func actionNamed(typeName string) actionBase { return actionBase{base{typeName: typeName}} }

func (a *actionBase) Metadata(_ context.Context, _ action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = a.typeName
}

func (a *actionBase) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	a.connect(req.ProviderData)
}

// ephemeralBase gives an ephemeral resource its name and its client.
type ephemeralBase struct{ base }

func ephemeralNamed(typeName string) ephemeralBase { return ephemeralBase{base{typeName: typeName}} }

func (e *ephemeralBase) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = e.typeName
}

func (e *ephemeralBase) Configure(_ context.Context, req ephemeral.ConfigureRequest, _ *ephemeral.ConfigureResponse) {
	e.connect(req.ProviderData)
}

// resourceBase gives a resource its client, an identity made of its id, and import by either.
type resourceBase struct{ base }

// fullResource is what every resource of this provider is.
type fullResource interface {
	resource.ResourceWithConfigure
	resource.ResourceWithIdentity
	resource.ResourceWithImportState
}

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

// refresh is a resource's Read: update brings the model from state up to date.
// Only e2b.ErrNotFound removes the resource from state.
func refresh[M any](ctx context.Context, r *resourceBase, req resource.ReadRequest, resp *resource.ReadResponse, update func(*M) error) {
	var model M
	if failed(&resp.Diagnostics, req.State.Get(ctx, &model)) {
		return
	}
	var err error
	if r.api != nil {
		err = update(&model)
	} else {
		resp.Diagnostics.AddWarning("Not checked against E2B",
			"The provider block has values that are not known yet, so this plan takes "+r.typeName+" from state as it is.")
	}
	switch {
	case errors.Is(err, e2b.ErrNotFound):
		// The framework wants an identity even here, and OpenTofu stores none.
		resp.Diagnostics.Append(identify(ctx, &resp.State, resp.Identity)...)
		resp.State.RemoveResource(ctx)
	case err != nil:
		resp.Diagnostics.Append(failure("Cannot read "+r.typeName, err))
	default:
		resp.Diagnostics.Append(save(ctx, &resp.State, resp.Identity, &model)...)
	}
}

// save writes a model to state, and its id to the identity.
func save[M any](ctx context.Context, state *tfsdk.State, identity *tfsdk.ResourceIdentity, model *M) diag.Diagnostics {
	return append(state.Set(ctx, model), identify(ctx, state, identity)...)
}

func identify(ctx context.Context, state *tfsdk.State, identity *tfsdk.ResourceIdentity) diag.Diagnostics {
	var id types.String
	diags := state.GetAttribute(ctx, path.Root("id"), &id)
	return append(diags, identity.SetAttribute(ctx, path.Root("id"), id)...)
}
