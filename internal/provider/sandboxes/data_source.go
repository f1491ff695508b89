package sandboxes

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
	"github.com/e2b-tf/terraform-provider-e2b/internal/sandbox"
)

type sandboxDataModel struct {
	listedSandbox
	OnTimeout       types.String     `tfsdk:"on_timeout"`
	AutoResume      types.Bool       `tfsdk:"auto_resume"`
	Domain          types.String     `tfsdk:"domain"`
	EnvdAccessToken types.String     `tfsdk:"envd_access_token"`
	Network         *reportedNetwork `tfsdk:"network"`
}

type reportedNetwork struct {
	AllowOut            types.List   `tfsdk:"allow_out"`
	DenyOut             types.List   `tfsdk:"deny_out"`
	AllowInternetAccess types.Bool   `tfsdk:"allow_internet_access"`
	AllowPublicTraffic  types.Bool   `tfsdk:"allow_public_traffic"`
	MaskRequestHost     types.String `tfsdk:"mask_request_host"`
}

// NewDataSource returns the e2b_sandbox data source.
func NewDataSource() datasource.DataSource {
	return core.NewDataSource("e2b_sandbox", readSandbox, schema.Schema{
		MarkdownDescription: "One running or paused sandbox. Reading it does not resume it.",
		Attributes: core.MergeAttributes(listedSandboxAttributes(), core.DataAttributes{
			"id":                core.RequiredString(core.NonBlank, "ID of the sandbox."),
			"on_timeout":        core.ComputedString("`pause` or `kill`."),
			"auto_resume":       core.ComputedBool("Whether traffic resumes it."),
			"domain":            core.ComputedString(domainDescription),
			"envd_access_token": schema.StringAttribute{Computed: true, Sensitive: true, MarkdownDescription: "Token for E2B's agent in it, if it is secured."},
			"network": schema.SingleNestedAttribute{
				Computed: true, MarkdownDescription: "Its network as E2B reports it, without header rules, which may hold secrets.",
				Attributes: core.DataAttributes{
					"allow_out":             core.ComputedStrings("What is allowed. By itself it restricts nothing."),
					"deny_out":              core.ComputedStrings("What is denied unless allowed. A closed allowlist has `0.0.0.0/0` here."),
					"allow_internet_access": core.ComputedBool("`false` denies everything but `allow_out`. It is `true` if E2B reports a block that a later network update may have lifted."),
					"allow_public_traffic":  core.ComputedBool("Whether its URLs work without a token."),
					"mask_request_host":     core.ComputedString("`Host` header that inbound requests get."),
				},
			},
		}),
	})
}

func readSandbox(ctx context.Context, api *e2b.Client, m *sandboxDataModel) error {
	current, err := api.SandboxWithMounts(ctx, m.ID.ValueString())
	rules := sandbox.RulesOf(current)
	*m = sandboxDataModel{
		listedSandbox: listedSandboxOf(current.ListedSandbox),
		OnTimeout:     core.StringOrNull(current.Lifecycle.OnTimeout), AutoResume: types.BoolValue(current.Lifecycle.AutoResume),
		Domain: core.StringOrNull(api.Endpoints().SandboxDomain(current.Domain)), EnvdAccessToken: core.StringOrNull(current.EnvdAccessToken),
		Network: &reportedNetwork{
			AllowOut: core.StringList(rules.AllowOut), DenyOut: core.StringList(rules.DenyOut), AllowInternetAccess: types.BoolValue(rules.InternetAccess),
			AllowPublicTraffic: types.BoolValue(rules.IsPublic()), MaskRequestHost: core.StringOrNull(rules.MaskRequestHost),
		},
	}
	return core.AtAttribute(path.Root("id"), err)
}
