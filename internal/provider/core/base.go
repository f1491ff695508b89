package core

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// Connection is what a configured provider shares among its types for one run.
type Connection struct {
	// API is nil during validation, and during a plan whose provider block has unknown values.
	API  *e2b.Client
	team *teamGuard
	// CreatedTemplates holds the ID of each template whose create has finished in this run.
	CreatedTemplates *sync.Map
}

func NewConnection(api *e2b.Client) Connection {
	return Connection{API: api, team: &teamGuard{api: api}, CreatedTemplates: new(sync.Map)}
}

// Base is what every type has: its name, and the connection.
type Base struct {
	TypeName string
	Connection
}

func (b *Base) connect(providerData any) { b.Connection, _ = providerData.(Connection) }

// InExpectedTeam is connected for what has no state, and so no guardedResource to check its team.
func (b *Base) InExpectedTeam(ctx context.Context, diags *diag.Diagnostics) bool {
	if b.Connected(diags) {
		reportTeamError(b.team.checkRun(ctx), diags)
	}
	return !diags.HasError()
}

// Connected is for what cannot wait until the provider block is known.
func (b *Base) Connected(diags *diag.Diagnostics) bool {
	if b.API == nil {
		diags.AddError("The E2B provider's settings are not known yet",
			"The provider block depends on values that only an apply gives, so "+b.TypeName+" cannot reach E2B during this plan. "+
				"Add depends_on for what makes those values, or apply that first with -target.")
	}
	return b.API != nil
}

// DataSourceBase leaves a data source only Schema and Read to write.
type DataSourceBase struct{ Base }

func NewDataSourceBase(typeName string) DataSourceBase {
	return DataSourceBase{Base{TypeName: typeName}}
}

func (d *DataSourceBase) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = d.TypeName
}

func (d *DataSourceBase) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.connect(req.ProviderData)
}

// ReadData is a data source's Read: fill completes the model that the configuration gave.
func ReadData[M any](ctx context.Context, d *DataSourceBase, req datasource.ReadRequest, resp *datasource.ReadResponse, fill func(*M) error) {
	var model M
	if !d.InExpectedTeam(ctx, &resp.Diagnostics) || AppendFailed(&resp.Diagnostics, req.Config.Get(ctx, &model)) {
		return
	}
	if err := fill(&model); err != nil {
		resp.Diagnostics.Append(ErrorDiagnostic("Cannot read "+d.TypeName, err))
		return
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, &model)...)
}

// ActionBase leaves an action only Schema and Invoke to write.
type ActionBase struct{ Base }

func NewActionBase(typeName string) ActionBase { return ActionBase{Base{TypeName: typeName}} }

func (a *ActionBase) Metadata(_ context.Context, _ action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = a.TypeName
}

func (a *ActionBase) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	a.connect(req.ProviderData)
}

// EphemeralBase gives an ephemeral resource its name and its client.
type EphemeralBase struct{ Base }

func NewEphemeralBase(typeName string) EphemeralBase { return EphemeralBase{Base{TypeName: typeName}} }

func (e *EphemeralBase) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = e.TypeName
}

func (e *EphemeralBase) Configure(_ context.Context, req ephemeral.ConfigureRequest, _ *ephemeral.ConfigureResponse) {
	e.connect(req.ProviderData)
}
