package sandboxes

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/ephemeral/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/network"
)

const opensEarly = "Terraform opens it as soon as its arguments are known, and a name is known before its template or volume exists. " +
	"If the same apply makes those, pass the template's `reference`, and a volume as `e2b_volume.data.id == \"\" ? \"\" : e2b_volume.data.name`."

func (e *ephemeralSandbox) Schema(ctx context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	attributes := map[string]schema.Attribute{
		"timeout_seconds": schema.Int64Attribute{
			Optional: true, Validators: []validator.Int64{int64validator.Between(1, 24*60*60)},
			MarkdownDescription: "Most seconds that the sandbox outlives a run that fails or is killed. A live run renews it each time a third has passed. Default: 300.",
		},
		"env": schema.MapAttribute{
			Optional: true, Sensitive: true, ElementType: types.StringType, Validators: core.VariableName.ForMapKeys(),
			MarkdownDescription: "Environment for the sandbox's commands. It is never stored, so it may hold secrets. Default: none.",
		},
		"files": schema.MapAttribute{
			Optional: true, Sensitive: true, ElementType: types.StringType, Validators: core.AbsolutePath.ForMapKeys(),
			MarkdownDescription: "Text to write, by absolute path, owned by the sandbox's default user. " +
				"It is written each time the sandbox opens, also into a mounted volume. Default: none.",
		},
		"traffic_access_token": schema.StringAttribute{
			Computed: true, Sensitive: true,
			MarkdownDescription: "Value for the `e2b-traffic-access-token` header when public traffic is off.",
		},
	}
	var managed resource.SchemaResponse
	e.managed().Schema(ctx, resource.SchemaRequest{}, &managed)
	for _, name := range []string{
		"template", "metadata", "volume_mounts",
		"id", "template_id", "cpu_count", "memory_mb", "disk_size_mb", "hourly_cost_usd", "domain", "envd_access_token",
	} {
		attributes[name] = core.EphemeralAttribute(managed.Schema.Attributes[name])
	}

	resp.Schema = schema.Schema{
		MarkdownDescription: "A sandbox that lives for one phase of a run and is then killed. Nothing of it is stored in a plan or in state. " +
			"It is kept alive while the phase needs it, up to the limit of the team's plan.\n\n" +
			"A plan, an apply and a destroy each start one of their own, so it runs no commands. For a job, use `e2b_sandbox_exec` or `setup_commands`.\n\n" + opensEarly,
		Attributes: attributes,
		Blocks: map[string]schema.Block{
			"network":  ephemeralNetworkBlock(),
			"timeouts": timeouts.BlockWithOpts(ctx, timeouts.Opts{OpenDescription: sandboxTimeLimit.DescribeFor("starting the sandbox")}),
		},
	}
}

// ephemeralNetworkBlock takes any block that the resource takes, but needs no version for the password.
func ephemeralNetworkBlock() schema.Block {
	proxy := core.EphemeralBlock(network.ProxyBlock(), nil)
	proxy.Attributes["password_wo"] = schema.StringAttribute{
		Optional: true, Sensitive: true,
		Validators:          []validator.String{stringvalidator.AlsoRequires(path.MatchRelative().AtParent().AtName("username"))},
		MarkdownDescription: "Password for the proxy, never stored. Default: none.",
	}
	proxy.Attributes["password_wo_version"] = schema.Int64Attribute{
		Optional:            true,
		MarkdownDescription: "Has no effect here, since the password is always sent. It lets a block move from the resource unchanged. Default: none.",
	}
	return core.EphemeralBlock(network.Block(), map[string]schema.Block{"egress_proxy": proxy})
}
