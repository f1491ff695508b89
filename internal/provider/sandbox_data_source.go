package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"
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

type sandboxDataSource struct{ dataSourceBase }

func newSandboxDataSource() datasource.DataSource {
	return &sandboxDataSource{dataSourceNamed("e2b_sandbox")}
}

func (*sandboxDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "One running or paused sandbox. Reading it does not resume it.",
		Attributes: merged(listedSandboxAttributes(), dataAttributes{
			"id":                schema.StringAttribute{Required: true, Validators: nonBlank.alone(), MarkdownDescription: "ID of the sandbox."},
			"on_timeout":        outString("`pause` or `kill`."),
			"auto_resume":       outBool("Whether traffic resumes it."),
			"domain":            outString("Domain under which its ports are served. Null if neither E2B nor the provider block tells."),
			"envd_access_token": schema.StringAttribute{Computed: true, Sensitive: true, MarkdownDescription: "Token for E2B's agent in it, if it is secured."},
			"network": schema.SingleNestedAttribute{
				Computed: true, MarkdownDescription: "Its network as E2B reports it, without header rules, which may hold secrets.",
				Attributes: dataAttributes{
					"allow_out":             outStrings("What is allowed. By itself it restricts nothing."),
					"deny_out":              outStrings("What is denied unless allowed. A closed allowlist has `0.0.0.0/0` here."),
					"allow_internet_access": outBool("`false` denies everything but `allow_out`. It is `true` if E2B reports a block that a later network update may have lifted."),
					"allow_public_traffic":  outBool("Whether its URLs work without a token."),
					"mask_request_host":     outString("`Host` header that inbound requests get."),
				},
			},
		}),
	}
}

func (d *sandboxDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	readData(ctx, &d.dataSourceBase, req, resp, func(m *sandboxDataModel) error {
		sandbox, err := d.api.SandboxWithMounts(ctx, m.ID.ValueString())
		rules := rulesOf(sandbox)
		*m = sandboxDataModel{
			listedSandbox: listedSandboxOf(sandbox.ListedSandbox),
			OnTimeout:     stringOrNull(sandbox.Lifecycle.OnTimeout), AutoResume: types.BoolValue(sandbox.Lifecycle.AutoResume),
			Domain: stringOrNull(d.api.Endpoints().SandboxDomain(sandbox.Domain)), EnvdAccessToken: stringOrNull(sandbox.EnvdAccessToken),
			Network: &reportedNetwork{
				AllowOut: stringList(rules.AllowOut), DenyOut: stringList(rules.DenyOut), AllowInternetAccess: types.BoolValue(rules.InternetAccess),
				AllowPublicTraffic: types.BoolValue(rules.isPublic()), MaskRequestHost: stringOrNull(rules.MaskRequestHost),
			},
		}
		return blame(path.Root("id"), err)
	})
}
