package provider

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// connection is what a configured provider shares among its types for one run.
type connection struct {
	// api is nil during validation, and during a plan whose provider block has unknown values.
	api  *e2b.Client
	team *teamGuard
	// createdTemplates holds the ID of each template whose create has finished in this run.
	createdTemplates *sync.Map
}

func newConnection(api *e2b.Client) connection {
	return connection{api: api, team: &teamGuard{api: api}, createdTemplates: new(sync.Map)}
}

// base is what every type has: its name, and the connection.
type base struct {
	typeName string
	connection
}

func (b *base) connect(providerData any) { b.connection, _ = providerData.(connection) }

// inExpectedTeam is connected for what has no state, and so no guardedResource to check its team.
func (b *base) inExpectedTeam(ctx context.Context, diags *diag.Diagnostics) bool {
	if b.connected(diags) {
		reportTeam(b.team.checkRun(ctx), diags)
	}
	return !diags.HasError()
}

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
	if !d.inExpectedTeam(ctx, &resp.Diagnostics) || failed(&resp.Diagnostics, req.Config.Get(ctx, &model)) {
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
