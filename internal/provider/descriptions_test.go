package provider_test

import (
	"regexp"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/e2b-tf/terraform-provider-e2b/internal/provider"
)

var (
	givesDefault = regexp.MustCompile(`(?i)default`)
	givesEffect  = regexp.MustCompile(`A change|Changing`)
	hasUnit      = regexp.MustCompile(`_(mb|seconds|usd|bytes)$`)
	givesUnit    = regexp.MustCompile(`(?i)MiB|second|dollar|byte`)
)

// The reference docs are these descriptions.
func TestEachAttributeGivesItsDefaultUnitAndEffect(t *testing.T) {
	schemas, err := providerserver.NewProtocol6(provider.New("test")())().GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil || len(schemas.Diagnostics) > 0 {
		t.Fatal(err, schemas.Diagnostics)
	}
	checkBlock(t, "provider", schemas.Provider.Block, false)
	for name, schema := range schemas.ResourceSchemas {
		checkBlock(t, name, schema.Block, true)
	}
	for kind, group := range map[string]map[string]*tfprotov6.Schema{
		"data": schemas.DataSourceSchemas, "ephemeral": schemas.EphemeralResourceSchemas, "list": schemas.ListResourceSchemas,
	} {
		for name, schema := range group {
			checkBlock(t, kind+"."+name, schema.Block, false)
		}
	}
	for name, action := range schemas.ActionSchemas {
		checkBlock(t, "action."+name, action.Schema.Block, false)
	}
}

func checkBlock(t *testing.T, at string, block *tfprotov6.SchemaBlock, managed bool) {
	checkAttributes(t, at, block.Attributes, managed)
	for _, nested := range block.BlockTypes {
		checkBlock(t, at+"."+nested.TypeName, nested.Block, managed)
	}
}

func checkAttributes(t *testing.T, at string, attributes []*tfprotov6.SchemaAttribute, managed bool) {
	for _, a := range attributes {
		isArgument := a.Optional || a.Required
		for lack, lacking := range map[string]bool{
			"a description":                    a.Description == "",
			"its default":                      a.Optional && !givesDefault.MatchString(a.Description),
			"what a change does":               managed && isArgument && !givesEffect.MatchString(a.Description),
			"its unit":                         hasUnit.MatchString(a.Name) && !givesUnit.MatchString(a.Description),
			"a block for its structured input": isArgument && a.NestedType != nil,
		} {
			if lacking {
				t.Errorf("%s.%s lacks %s", at, a.Name, lack)
			}
		}
		if a.NestedType != nil {
			checkAttributes(t, at+"."+a.Name, a.NestedType.Attributes, managed)
		}
	}
}
