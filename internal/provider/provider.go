// Package provider maps Terraform's schemas, plans and diagnostics onto the packages that do the work.
package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

var (
	_ provider.ProviderWithActions            = (*e2bProvider)(nil)
	_ provider.ProviderWithFunctions          = (*e2bProvider)(nil)
	_ provider.ProviderWithEphemeralResources = (*e2bProvider)(nil)
	_ provider.ProviderWithListResources      = (*e2bProvider)(nil)
)

type e2bProvider struct{ version string }

// New returns the provider's factory.
func New(version string) func() provider.Provider {
	return func() provider.Provider { return &e2bProvider{version} }
}

func (p *e2bProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "e2b"
	resp.Version = p.version
}

func (*e2bProvider) Resources(context.Context) []func() resource.Resource {
	return eachAs([]func() resource.Resource{
		newAPIKeyResource,
		newSandboxResource,
		newSecretResource,
		newSnapshotResource,
		newTeamSettingsResource,
		newTemplateResource,
		newTemplateTagResource,
		newVolumeResource,
		newWebhookResource,
	}, withTeamGuard)
}

func (*e2bProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{
		newSandboxDataSource,
		newSandboxEventsDataSource,
		newSandboxLogsDataSource,
		newSandboxMetricsDataSource,
		newSandboxesDataSource,
		newSnapshotsDataSource,
		newTeamMetricsDataSource,
		newTemplateDataSource,
		newTemplatesDataSource,
		newVolumesDataSource,
	}
}

func (*e2bProvider) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{newEphemeralSandbox}
}

func (*e2bProvider) ListResources(context.Context) []func() list.ListResource {
	return []func() list.ListResource{newSandboxList, newTemplateList}
}

func (*e2bProvider) Actions(context.Context) []func() action.Action {
	return []func() action.Action{newExecAction, newPauseAction, newResumeAction}
}

func (*e2bProvider) Functions(context.Context) []func() function.Function {
	return []func() function.Function{
		newDecodeE2BTOMLFunction,
		newHourlyCostFunction,
		newSandboxURLFunction,
		newWaitForFileFunction,
		newWaitForPortFunction,
		newWaitForProcessFunction,
		newWaitForURLFunction,
	}
}
