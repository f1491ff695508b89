package provider

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// privateState is the framework's per-resource store, whose own type is internal.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// note is a fact kept in private state. Its name is part of the state format.
type note[T comparable] string

// get gives the zero value for a note that was never set.
func (n note[T]) get(ctx context.Context, private privateState) T {
	var value T
	if data, _ := private.GetKey(ctx, string(n)); json.Unmarshal(data, &value) != nil {
		var zero T
		return zero
	}
	return value
}

// set removes the note when given the zero value.
func (n note[T]) set(ctx context.Context, private privateState, value T) diag.Diagnostics {
	var zero T
	if value == zero {
		return private.SetKey(ctx, string(n), nil)
	}
	data, err := json.Marshal(value)
	if err != nil {
		return diag.Diagnostics{failure("Cannot write private state", err)}
	}
	return private.SetKey(ctx, string(n), data)
}
