package core

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// PrivateState is the framework's per-resource store, whose own type is internal.
type PrivateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// PrivateKey is a fact kept in private state. Its name is part of the state format.
type PrivateKey[T comparable] string

// Get gives the zero value for a note that was never set.
func (n PrivateKey[T]) Get(ctx context.Context, private PrivateState) T {
	var value T
	if data, _ := private.GetKey(ctx, string(n)); json.Unmarshal(data, &value) != nil {
		var zero T
		return zero
	}
	return value
}

// Set removes the note when given the zero value.
func (n PrivateKey[T]) Set(ctx context.Context, private PrivateState, value T) diag.Diagnostics {
	var zero T
	if value == zero {
		return private.SetKey(ctx, string(n), nil)
	}
	data, err := json.Marshal(value)
	if err != nil {
		return diag.Diagnostics{ErrorDiagnostic("Cannot write private state", err)}
	}
	return private.SetKey(ctx, string(n), data)
}
