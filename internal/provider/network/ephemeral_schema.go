package network

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
)

// EphemeralBlock returns the network block of the ephemeral e2b_sandbox.
// It accepts any block that the resource accepts, but needs no version for the proxy's password.
func EphemeralBlock() schema.Block {
	network, proxy := block("", ""), proxyBlock()
	proxy.Attributes["password_wo"] = schema.StringAttribute{
		Optional: true, Sensitive: true, MarkdownDescription: "Password for the proxy. Terraform never stores it.",
		Validators: []validator.String{stringvalidator.AlsoRequires(path.MatchRelative().AtParent().AtName("username"))},
	}
	proxy.Attributes["password_wo_version"] = schema.Int64Attribute{
		Optional:            true,
		MarkdownDescription: "Has no effect here, since the password is always sent. It lets you copy a block from the resource unchanged.",
	}
	network.Blocks["egress_proxy"] = proxy
	return network
}
