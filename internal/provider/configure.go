package provider

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b/credentials"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

// Configure creates the API client, and makes no network call. While the provider block has unknown
// values, as when the same apply installs E2B, there is no client, and new resources plan without one.
func (p *e2bProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var model providerModel
	if core.AppendFailed(&resp.Diagnostics, req.Config.Get(ctx, &model)) || !req.Config.Raw.IsFullyKnown() {
		return
	}
	config, problems := credentials.Resolve(credentials.Settings{
		APIURL: model.APIURL.ValueString(), Domain: model.Domain.ValueString(), SandboxURL: model.SandboxURL.ValueString(),
		APIKey: model.APIKey.ValueString(), AdminToken: model.AdminToken.ValueString(), TeamID: model.TeamID.ValueString(),
		Headers: core.StringMapOf(model.Headers),
	}, os.Getenv)
	for _, problem := range problems {
		if problem.Warning {
			resp.Diagnostics.AddAttributeWarning(path.Root(problem.Setting), problem.Summary, problem.Detail)
		} else {
			resp.Diagnostics.AddAttributeError(path.Root(problem.Setting), problem.Summary, problem.Detail)
		}
	}
	if resp.Diagnostics.HasError() {
		return
	}
	config.CACertPEM = strings.TrimSpace(model.CACertPEM.ValueString())
	config.MaxRetries = int(core.Int64Or(model.MaxRetries, e2b.DefaultMaxRetries))
	config.UserAgent = fmt.Sprintf("terraform-provider-e2b/%s Terraform/%s", p.version, req.TerraformVersion)

	api, err := e2b.New(config)
	if err != nil {
		resp.Diagnostics.AddAttributeError(path.Root("ca_cert_pem"), "Invalid CA certificate",
			fmt.Sprintf("ca_cert_pem: %v. Pass the certificate's text, not its path: ca_cert_pem = file(\"ca.pem\").", err))
		return
	}
	shared := core.NewConnection(api)
	resp.ResourceData, resp.DataSourceData, resp.EphemeralResourceData = shared, shared, shared
	resp.ActionData, resp.ListResourceData = shared, shared
}
