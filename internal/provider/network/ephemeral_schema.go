package network

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	resourceschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
)

// EphemeralBlock returns the network block of the ephemeral e2b_sandbox.
// It accepts any block that the resource accepts, but needs no version for the proxy's password.
func EphemeralBlock() schema.Block {
	network, proxy := block("", ""), proxyBlock()
	return schema.SingleNestedBlock{
		MarkdownDescription: network.MarkdownDescription,
		Attributes:          ephemeralAttributes(network.Attributes),
		Blocks: map[string]schema.Block{"egress_proxy": schema.SingleNestedBlock{
			MarkdownDescription: proxy.MarkdownDescription,
			Attributes: map[string]schema.Attribute{
				"address":  ephemeralAttribute(proxy.Attributes["address"]),
				"username": ephemeralAttribute(proxy.Attributes["username"]),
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

func ephemeralAttributes(attributes map[string]resourceschema.Attribute) map[string]schema.Attribute {
	converted := map[string]schema.Attribute{}
	for name, attribute := range attributes {
		converted[name] = ephemeralAttribute(attribute)
	}
	return converted
}

// ephemeralAttribute converts an optional argument, since the framework has separate schema types for ephemeral resources.
func ephemeralAttribute(attribute resourceschema.Attribute) schema.Attribute {
	switch a := attribute.(type) {
	case resourceschema.StringAttribute:
		return schema.StringAttribute{Optional: true, Validators: a.Validators, MarkdownDescription: a.MarkdownDescription}
	case resourceschema.BoolAttribute:
		return schema.BoolAttribute{Optional: true, MarkdownDescription: a.MarkdownDescription}
	case resourceschema.SetAttribute:
		return schema.SetAttribute{Optional: true, ElementType: a.ElementType, Validators: a.Validators, MarkdownDescription: a.MarkdownDescription}
	case resourceschema.MapAttribute:
		return schema.MapAttribute{Optional: true, Sensitive: a.Sensitive, ElementType: a.ElementType, Validators: a.Validators, MarkdownDescription: a.MarkdownDescription}
	}
	panic(fmt.Sprintf("no ephemeral form of %T", attribute))
}
