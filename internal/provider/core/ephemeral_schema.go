package core

import (
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	resourceschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
)

// EphemeralAttribute gives an ephemeral resource a resource's attribute, with the same checks and words.
func EphemeralAttribute(attribute resourceschema.Attribute) schema.Attribute {
	// Nothing ephemeral is ever changed or stored.
	description, _, _ := strings.Cut(attribute.GetMarkdownDescription(), " A change ")
	description = strings.Replace(description, HeadersAreStored, "", 1)
	required, optional, computed, sensitive := attribute.IsRequired(), attribute.IsOptional(), attribute.IsComputed(), attribute.IsSensitive()

	switch a := attribute.(type) {
	case resourceschema.StringAttribute:
		return schema.StringAttribute{
			Required: required, Optional: optional, Computed: computed, Sensitive: sensitive, Validators: a.Validators, MarkdownDescription: description,
		}
	case resourceschema.BoolAttribute:
		return schema.BoolAttribute{Optional: optional, Computed: computed, Validators: a.Validators, MarkdownDescription: description}
	case resourceschema.Int64Attribute:
		return schema.Int64Attribute{Optional: optional, Computed: computed, Validators: a.Validators, MarkdownDescription: description}
	case resourceschema.Float64Attribute:
		return schema.Float64Attribute{Optional: optional, Computed: computed, Validators: a.Validators, MarkdownDescription: description}
	case resourceschema.SetAttribute:
		return schema.SetAttribute{Optional: optional, ElementType: a.ElementType, Validators: a.Validators, MarkdownDescription: description}
	case resourceschema.MapAttribute:
		return schema.MapAttribute{
			Optional: optional, Sensitive: sensitive, ElementType: a.ElementType, Validators: a.Validators, MarkdownDescription: description,
		}
	}
	panic(fmt.Sprintf("no ephemeral form of %T", attribute))
}

// EphemeralBlock does the same for a block's own attributes, and gives it the nested blocks.
func EphemeralBlock(block resourceschema.SingleNestedBlock, nested map[string]schema.Block) schema.SingleNestedBlock {
	converted := schema.SingleNestedBlock{
		MarkdownDescription: block.MarkdownDescription, Attributes: map[string]schema.Attribute{}, Blocks: nested,
	}
	for name, attribute := range block.Attributes {
		converted.Attributes[name] = EphemeralAttribute(attribute)
	}
	return converted
}
