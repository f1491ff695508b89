package core

import (
	"context"
	"encoding/json"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// PrivateState is the Private field of the framework's requests and responses, whose own type is not exported.
type PrivateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// PrivateKey names a value of type T that a resource keeps in private state, as JSON. Declare one as a constant.
// The name and the JSON are part of the state format, so they must not change after a release.
type PrivateKey[T any] string

// Get returns the stored value, or the zero value if there is none.
func (k PrivateKey[T]) Get(ctx context.Context, private PrivateState) T {
	var value T
	if data, _ := private.GetKey(ctx, string(k)); json.Unmarshal(data, &value) != nil {
		var zero T
		return zero
	}
	return value
}

// Set stores the value. The zero value removes the key.
func (k PrivateKey[T]) Set(ctx context.Context, private PrivateState, value T) diag.Diagnostics {
	if reflect.ValueOf(value).IsZero() {
		return private.SetKey(ctx, string(k), nil)
	}
	data, err := json.Marshal(value)
	if err != nil {
		return diag.Diagnostics{ErrorDiagnostic("Cannot write private state", err)}
	}
	return private.SetKey(ctx, string(k), data)
}
