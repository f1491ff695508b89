package core

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/image"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// Connection is what a configured provider shares with its resources and data sources during one run.
type Connection struct {
	// API is nil during validation, and during a plan whose provider block has unknown values.
	API *e2b.Client
	// Images remembers its lookups for the run. It is nil when API is.
	Images *image.Client
	team   *teamGuard
	// CreatedTemplates holds the ID of each template whose create has finished in this run.
	CreatedTemplates *sync.Map
}

// NewConnection returns the value for the provider's Configure to hand to every type.
func NewConnection(api *e2b.Client) Connection {
	return Connection{API: api, Images: image.New(api), team: &teamGuard{api: api}, CreatedTemplates: new(sync.Map)}
}

// Base holds what every resource, data source and action has: its Terraform type name and the connection.
type Base struct {
	TypeName string
	Connection
}

func (b *Base) connect(providerData any) { b.Connection, _ = providerData.(Connection) }

// InExpectedTeam reports whether the provider is connected with credentials of the right team, and adds an error
// if not. It is for types that have no state. Resources get this check from [WithTeamGuard].
func (b *Base) InExpectedTeam(ctx context.Context, diags *diag.Diagnostics) bool {
	if b.Connected(diags) {
		reportTeamError(b.team.checkRun(ctx), diags)
	}
	return !diags.HasError()
}

// Connected reports whether API can be used, and adds an error if not. It is for operations that cannot wait
// until the provider block is known.
func (b *Base) Connected(diags *diag.Diagnostics) bool {
	if b.API == nil {
		diags.AddError("The E2B provider's settings are not known yet",
			"The provider block depends on values that are known only after an apply, so "+b.TypeName+" cannot reach E2B during this plan. "+
				"Add depends_on for the resources that produce those values, or apply them first with -target.")
	}
	return b.API != nil
}

// ActionBase is embedded by every action, which then needs only Schema and Invoke.
type ActionBase struct{ Base }

// NewActionBase returns the base of the action with the given name.
func NewActionBase(typeName string) ActionBase { return ActionBase{Base{TypeName: typeName}} }

// Metadata reports the type name.
func (a *ActionBase) Metadata(_ context.Context, _ action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = a.TypeName
}

// Configure receives the provider's connection.
func (a *ActionBase) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	a.connect(req.ProviderData)
}

// EphemeralBase is embedded by every ephemeral resource, and supplies its Metadata and Configure.
type EphemeralBase struct{ Base }

// NewEphemeralBase returns the base of the ephemeral resource with the given name.
func NewEphemeralBase(typeName string) EphemeralBase { return EphemeralBase{Base{TypeName: typeName}} }

// Metadata reports the type name.
func (e *EphemeralBase) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = e.TypeName
}

// Configure receives the provider's connection.
func (e *EphemeralBase) Configure(_ context.Context, req ephemeral.ConfigureRequest, _ *ephemeral.ConfigureResponse) {
	e.connect(req.ProviderData)
}
