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
	attributes := map[string]schema.Attribute{}
	for name, attribute := range network.Attributes {
		attributes[name] = attribute
	}
	return schema.SingleNestedBlock{
		MarkdownDescription: network.MarkdownDescription,
		Attributes:          attributes,
		Blocks: map[string]schema.Block{"egress_proxy": schema.SingleNestedBlock{
			MarkdownDescription: proxy.MarkdownDescription,
			Attributes: map[string]schema.Attribute{
				"address":  proxy.Attributes["address"],
				"username": proxy.Attributes["username"],
				"password_wo": schema.StringAttribute{
					Optional: true, Sensitive: true, MarkdownDescription: "Password for the proxy. Terraform never stores it.",
					Validators: []validator.String{stringvalidator.AlsoRequires(path.MatchRelative().AtParent().AtName("username"))},
				},
				"password_wo_version": schema.Int64Attribute{
					Optional:            true,
					MarkdownDescription: "Has no effect here, since the password is always sent. It lets you copy a block from the resource unchanged.",
				},
			},
		}},
	}
}
