package core

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// DataAttributes holds the attributes of a data source, or of the objects that it lists.
type DataAttributes = map[string]schema.Attribute

// MergeAttributes combines groups of attributes. If a name repeats, the last group wins.
func MergeAttributes(groups ...DataAttributes) DataAttributes {
	all := DataAttributes{}
	for _, group := range groups {
		maps.Copy(all, group)
	}
	return all
}

// ComputedString is a read-only string.
func ComputedString(description string) schema.Attribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}

// ComputedInt64 is a read-only whole number.
func ComputedInt64(description string) schema.Attribute {
	return schema.Int64Attribute{Computed: true, MarkdownDescription: description}
}

// ComputedFloat64 is a read-only number.
func ComputedFloat64(description string) schema.Attribute {
	return schema.Float64Attribute{Computed: true, MarkdownDescription: description}
}

// ComputedBool is a read-only boolean.
func ComputedBool(description string) schema.Attribute {
	return schema.BoolAttribute{Computed: true, MarkdownDescription: description}
}

// ComputedStrings is a read-only list of strings.
func ComputedStrings(description string) schema.Attribute {
	return schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description}
}

// ComputedStringMap is a read-only map of strings.
func ComputedStringMap(description string) schema.Attribute {
	return schema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description}
}

// ComputedObjects is a read-only list of objects with the given attributes.
func ComputedObjects(description string, attributes DataAttributes) schema.Attribute {
	return schema.ListNestedAttribute{
		Computed: true, MarkdownDescription: description, NestedObject: schema.NestedAttributeObject{Attributes: attributes},
	}
}
