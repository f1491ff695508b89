package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
)

// fixedString is a required argument that E2B cannot change.
func fixedString(check stringCheck, description string) schema.StringAttribute {
	return schema.StringAttribute{
		Required: true, Validators: check.alone(), MarkdownDescription: description + changeReplaces,
		PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()},
	}
}

// forceDestroyFlag lifts a resource's refusal to destroy.
func forceDestroyFlag(description string) schema.BoolAttribute {
	return schema.BoolAttribute{
		Optional: true, Computed: true, Default: booldefault.StaticBool(false),
		MarkdownDescription: description + " It must be applied before the destroy. Default: `false`." + changeInPlace,
	}
}
