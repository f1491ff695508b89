package reference

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
	"go.yaml.in/yaml/v4"
)

var (
	//go:embed observed.yml
	observedPatch []byte
	//go:embed cloud.yml
	cloudPatch []byte

	loadedMu sync.Mutex
	loaded   = map[string]*specs{} // by folder
)

// specs are the API's descriptions for the two generations of server.
type specs struct{ selfHosted, cloud routers.Router }

func loadSpecs(dir string) (*specs, error) {
	loadedMu.Lock()
	defer loadedMu.Unlock()
	if s, ok := loaded[dir]; ok {
		return s, nil
	}
	spec, err := os.ReadFile(filepath.Join(dir, "openapi-2026-08.yml"))
	if err != nil {
		return nil, err
	}
	var s specs
	if s.selfHosted, err = newRouter(spec, observedPatch); err != nil {
		return nil, err
	}
	if s.cloud, err = newRouter(spec, observedPatch, cloudPatch); err != nil {
		return nil, fmt.Errorf("with the cloud's additions: %w", err)
	}
	loaded[dir] = &s
	return &s, nil
}

// newRouter merges YAML layers into one document that admits no unknown field.
func newRouter(layers ...[]byte) (routers.Router, error) {
	merged := map[string]any{}
	for _, layer := range layers {
		var patch map[string]any
		if err := yaml.Unmarshal(layer, &patch); err != nil {
			return nil, err
		}
		merge(merged, patch)
	}
	delete(merged, "servers") // Any host will do.
	closeObjects(merged)

	encoded, err := json.Marshal(merged)
	if err != nil {
		return nil, err
	}
	loader := openapi3.NewLoader()
	document, err := loader.LoadFromData(encoded)
	if err != nil {
		return nil, err
	}
	if err := document.Validate(loader.Context); err != nil {
		return nil, err
	}
	return gorillamux.NewRouter(document)
}

// merge applies a JSON merge patch.
func merge(target, patch map[string]any) {
	for key, value := range patch {
		switch value := value.(type) {
		case nil:
			delete(target, key)
		case map[string]any:
			inner, ok := target[key].(map[string]any)
			if !ok {
				inner = map[string]any{}
				target[key] = inner
			}
			merge(inner, value)
		default:
			target[key] = value
		}
	}
}

// closeObjects forbids further properties in every schema that lists its own.
func closeObjects(node map[string]any) {
	if _, open := node["additionalProperties"]; !open && node["properties"] != nil {
		node["additionalProperties"] = false
	}
	for _, value := range node {
		if inner, ok := value.(map[string]any); ok {
			closeObjects(inner)
		}
	}
}
