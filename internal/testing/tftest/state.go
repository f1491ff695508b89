package tftest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// StateFile is where the CLI keeps a workspace's state.
const StateFile = "terraform.tfstate"

type state struct {
	Outputs   map[string]struct{ Value json.RawMessage }
	Resources []struct {
		Module, Mode, Type, Name string
		Instances                []struct {
			Key        json.RawMessage `json:"index_key"`
			Deposed    string
			Attributes json.RawMessage
		}
	}
}

func (w *Workspace) state() state {
	w.T.Helper()
	var decoded state
	data, err := os.ReadFile(w.Path(StateFile))
	if !errors.Is(err, fs.ErrNotExist) && len(data) > 0 {
		w.must(json.Unmarshal(data, &decoded))
	}
	return decoded
}

func (s state) instances() map[string]json.RawMessage {
	instances := map[string]json.RawMessage{}
	for _, resource := range s.Resources {
		address := resource.Type + "." + resource.Name
		if resource.Mode != "managed" {
			address = resource.Mode + "." + address
		}
		if resource.Module != "" {
			address = resource.Module + "." + address
		}
		for _, instance := range resource.Instances {
			key := ""
			if instance.Key != nil {
				key = "[" + string(instance.Key) + "]"
			}
			instances[strings.TrimSpace(address+key+" "+instance.Deposed)] = instance.Attributes
		}
	}
	return instances
}

// Addresses lists what state holds, sorted.
func (w *Workspace) Addresses() []string {
	w.T.Helper()
	return slices.Sorted(maps.Keys(w.state().instances()))
}

// Attr returns a value from state: a string as it is, anything else as JSON.
// Each further name or index goes a level down.
func (w *Workspace) Attr(address string, path ...string) string {
	w.T.Helper()
	value := w.state().instances()[address]
	for _, step := range path {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		if index, err := strconv.Atoi(step); err == nil && json.Unmarshal(value, &list) == nil && index < len(list) {
			value = list[index]
		} else if json.Unmarshal(value, &object) == nil {
			value = object[step]
		} else {
			value = nil
		}
	}
	return w.text(value, address+" "+strings.Join(path, "."))
}

// Output returns the value of an output, in the same form as Attr.
func (w *Workspace) Output(name string) string {
	w.T.Helper()
	return w.text(w.state().Outputs[name].Value, "output "+name)
}

func (w *Workspace) text(value json.RawMessage, name string) string {
	w.T.Helper()
	if value == nil {
		w.T.Fatalf("state has no %s", name)
	}
	var text string
	if value[0] == '"' && json.Unmarshal(value, &text) == nil {
		return text
	}
	var compact bytes.Buffer
	w.must(json.Compact(&compact, value))
	return compact.String()
}

// Equal fails the test if got differs from want. A nil slice or map equals an empty one.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Only returns the one item of a list, and ends the test if there is not exactly one.
func Only[T any](t testing.TB, what string, items []T) T {
	t.Helper()
	if len(items) != 1 {
		t.Fatalf("want exactly one %s, got %d", what, len(items))
	}
	return items[0]
}
