package core

import (
	"context"
	"slices"
	"time"

	"maps"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
)

// collection is a list or a set.
type collection interface {
	attr.Value
	Elements() []attr.Value
}

func IsKnown(value attr.Value) bool { return !value.IsNull() && !value.IsUnknown() }

// FullyKnown also looks inside collections and objects. Null counts as known.
func FullyKnown(ctx context.Context, values ...attr.Value) bool {
	for _, value := range values {
		if value.IsNull() {
			continue
		}
		if raw, err := value.ToTerraformValue(ctx); err != nil || !raw.IsFullyKnown() {
			return false
		}
	}
	return true
}

// StringsOf returns the known elements: nil for null or unknown, and empty for empty.
func StringsOf(values collection) []string {
	if !IsKnown(values) {
		return nil
	}
	known := []string{}
	for _, element := range values.Elements() {
		if text, ok := element.(types.String); ok && IsKnown(text) {
			known = append(known, text.ValueString())
		}
	}
	return known
}

// StringMapOf is StringsOf for a map. A null entry counts as left out.
func StringMapOf(values types.Map) map[string]string {
	if !IsKnown(values) {
		return nil
	}
	known := map[string]string{}
	for key, element := range values.Elements() {
		if text, ok := element.(types.String); ok && IsKnown(text) {
			known[key] = text.ValueString()
		}
	}
	return known
}

// BlockOf gives a block's model, with every field null if the block is absent or unknown.
func BlockOf[M any](ctx context.Context, block types.Object, diags *diag.Diagnostics) M {
	var model M
	if IsKnown(block) {
		diags.Append(block.As(ctx, &model, basetypes.ObjectAsOptions{})...)
	}
	return model
}

func stringValues(texts []string) []attr.Value {
	return ConvertAll(texts, func(text string) attr.Value { return types.StringValue(text) })
}

func StringList(texts []string) types.List {
	return types.ListValueMust(types.StringType, stringValues(texts))
}

// StringSet drops repeats, which E2B echoes.
func StringSet(texts []string) types.Set {
	return types.SetValueMust(types.StringType, stringValues(slices.Compact(slices.Sorted(slices.Values(texts)))))
}

func StringMap(texts map[string]string) types.Map {
	values := make(map[string]attr.Value, len(texts))
	for key, text := range texts {
		values[key] = types.StringValue(text)
	}
	return types.MapValueMust(types.StringType, values)
}

func StringMapOrNull(texts map[string]string) types.Map {
	if len(texts) == 0 {
		return types.MapNull(types.StringType)
	}
	return StringMap(texts)
}

func StringOrNull(text string) types.String {
	if text == "" {
		return types.StringNull()
	}
	return types.StringValue(text)
}

func Int64OrNull(number int64) types.Int64 {
	if number == 0 {
		return types.Int64Null()
	}
	return types.Int64Value(number)
}

func Int64Or(value types.Int64, fallback int64) int64 {
	if value.IsNull() {
		return fallback
	}
	return value.ValueInt64()
}

// Timestamp is RFC 3339 in whole seconds, since E2B's precision changes when a sandbox pauses.
func Timestamp(at time.Time) types.String {
	if at.IsZero() {
		return types.StringNull()
	}
	return types.StringValue(at.UTC().Format(time.RFC3339))
}

// ConfiguredOr gives an optional argument's default where the schema cannot, as it depends on the plan.
func ConfiguredOr[V attr.Value](configured, fallback V) V {
	if configured.IsNull() {
		return fallback
	}
	return configured
}

// StringSetOrNull is the inverse of StringsOf: only nil gives null.
func StringSetOrNull(texts []string) types.Set {
	if texts == nil {
		return types.SetNull(types.StringType)
	}
	return StringSet(texts)
}

// ConvertAll converts a list. It never returns nil, which state would hold as null.
func ConvertAll[T, M any](items []T, convert func(T) M) []M {
	converted := make([]M, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func SameEntries(ctx context.Context, planned, prior types.Map) bool {
	return FullyKnown(ctx, planned) && maps.Equal(StringMapOf(planned), StringMapOf(prior))
}

func DifferingNames(same map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(same)), func(name string) bool { return same[name] })
}
