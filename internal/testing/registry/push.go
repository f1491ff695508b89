package registry

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Image is what a test pushes.
type Image struct {
	Config v1.Config
	// Layers are the lower layers, lowest first.
	Layers []Layer
	// Files, if there are any, make the top layer.
	Files []File
	// Platform is linux/amd64 if empty.
	Platform string
}

// Pushed is an image or an index that the registry has.
type Pushed struct {
	// Name is the whole name, such as "127.0.0.1:4242/debian:12".
	Name   string
	Digest string
}

// Push stores an image under a name such as "debian:12". Pushing to a name again moves its tag.
func (r *Registry) Push(name string, image Image) Pushed {
	r.t.Helper()
	return Pushed{r.Host + "/" + name, r.putImage(name, image).Digest.String()}
}

// PushIndex stores a multi-platform image. The digest that it returns is the index's.
func (r *Registry) PushIndex(name string, images ...Image) Pushed {
	r.t.Helper()
	index := v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex}
	for _, image := range images {
		index.Manifests = append(index.Manifests, r.putImage(name, image))
	}
	return Pushed{r.Host + "/" + name, r.putManifest(name, index.MediaType, r.encode(index)).Digest.String()}
}

func (r *Registry) putImage(name string, image Image) v1.Descriptor {
	r.t.Helper()
	platform, err := v1.ParsePlatform(cmp.Or(image.Platform, "linux/amd64"))
	if err != nil {
		r.t.Fatal(err)
	}
	layers := slices.Clone(image.Layers)
	if len(image.Files) > 0 {
		layers = append(layers, NewLayer(image.Files...))
	}

	config := v1.ConfigFile{
		OS: platform.OS, Architecture: platform.Architecture, Variant: platform.Variant,
		Config: image.Config, RootFS: v1.RootFS{Type: "layers"},
	}
	manifest := v1.Manifest{SchemaVersion: 2, MediaType: types.OCIManifestSchema1}
	for _, layer := range layers {
		config.RootFS.DiffIDs = append(config.RootFS.DiffIDs, layer.diffID)
		manifest.Layers = append(manifest.Layers, r.putBlob(layer.mediaType, layer.blob))
	}
	manifest.Config = r.putBlob(types.OCIConfigJSON, newBlob(r.encode(config)))

	descriptor := r.putManifest(name, manifest.MediaType, r.encode(manifest))
	descriptor.Platform = platform
	return descriptor
}

func (r *Registry) putBlob(mediaType types.MediaType, b blob) v1.Descriptor {
	r.blobs.add(b)
	return v1.Descriptor{MediaType: mediaType, Digest: b.digest, Size: b.size}
}

func (r *Registry) putManifest(name string, mediaType types.MediaType, manifest []byte) v1.Descriptor {
	r.t.Helper()
	repository, tag, _ := strings.Cut(name, ":")
	request := httptest.NewRequest(http.MethodPut, "/v2/"+repository+"/manifests/"+cmp.Or(tag, "latest"), bytes.NewReader(manifest))
	request.Header.Set("Content-Type", string(mediaType))
	response := httptest.NewRecorder()
	r.api.ServeHTTP(response, request)
	if response.Code != http.StatusCreated {
		r.t.Fatalf("pushing %s: %d %s", name, response.Code, response.Body)
	}
	b := newBlob(manifest)
	return v1.Descriptor{MediaType: mediaType, Digest: b.digest, Size: b.size}
}

func (r *Registry) encode(document any) []byte {
	r.t.Helper()
	data, err := json.Marshal(document)
	if err != nil {
		r.t.Fatal(err)
	}
	return data
}
