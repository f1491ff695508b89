package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/recipe"
)

// recipeText, like recipeList and recipeMap, puts recipe.Unknown in the place of what is not known yet. Null gives nil.
func recipeText(value types.String) *string {
	if value.IsUnknown() {
		return new(recipe.Unknown)
	}
	return value.ValueStringPointer()
}

// recipeString gives "" for null.
func recipeString(value types.String) string {
	if value.IsUnknown() {
		return recipe.Unknown
	}
	return value.ValueString()
}

func recipeList(values types.List) []string {
	if values.IsUnknown() {
		return []string{recipe.Unknown}
	}
	if values.IsNull() {
		return nil
	}
	texts := []string{}
	for _, element := range values.Elements() {
		if text, ok := element.(types.String); ok && !text.IsNull() {
			texts = append(texts, recipeString(text))
		}
	}
	return texts
}

func recipeMap(values types.Map) map[string]string {
	if values.IsUnknown() {
		return map[string]string{recipe.Unknown: recipe.Unknown}
	}
	texts := stringMapOf(values)
	for key, element := range values.Elements() {
		if element.IsUnknown() {
			texts[key] = recipe.Unknown
		}
	}
	return texts
}

// plannedEnv is a recipe's environment with only its unknown values unknown. That matters beyond
// the plan's text: Terraform does not apply ignore_changes to a map that is unknown as a whole.
//
// A plan cannot take back a name that it has listed, and an unknown value may turn out null.
// So a name that prior has stays, with null if need be, and a new one makes the whole map unknown.
func plannedEnv(compiled map[string]string, configured []types.Map, prior types.Map) types.Map {
	if _, namesUnknown := compiled[recipe.Unknown]; namesUnknown {
		return types.MapUnknown(types.StringType)
	}
	env := map[string]attr.Value{}
	for name, value := range compiled {
		env[name] = types.StringValue(value)
		if recipe.IsUnknown(value) {
			env[name] = types.StringUnknown()
		}
	}
	listed := prior.Elements()
	for _, variables := range configured {
		for name, value := range variables.Elements() {
			switch {
			case value.IsUnknown() && recipe.IsUnknown(compiled[name]) && listed[name] == nil:
				return types.MapUnknown(types.StringType)
			case value.IsNull() && env[name] == nil && listed[name] != nil:
				env[name] = types.StringNull()
			}
		}
	}
	return types.MapValueMust(types.StringType, env)
}
