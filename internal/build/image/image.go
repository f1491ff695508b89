// Package image reads container images from registries, and the files that ADD takes from URLs.
package image

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/google"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/tempfile"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

var platform = v1.Platform{OS: "linux", Architecture: "amd64"}

// Client is safe for concurrent use. It is a recipe.Remote, and looks each name up once.
type Client struct {
	api      *e2b.Client
	keychain authn.Keychain
	login    login

	images                  *memo[lookup, recipe.Image]
	digests, contentDigests *memo[lookup, string]
}

// lookup is a question to a server. Its answer depends on who asks.
type lookup struct {
	name  string
	login login
}

// New returns a client that shares the network settings of api, and none of its credentials.
func New(api *e2b.Client) *Client {
	return &Client{
		api: api,
		// Google's keychain answers for Google's registries alone.
		keychain: authn.NewMultiKeychain(authn.DefaultKeychain, google.Keychain),
		images:   new(memo[lookup, recipe.Image]), digests: new(memo[lookup, string]), contentDigests: new(memo[lookup, string]),
	}
}

// Image looks up an image for linux/amd64. If the name stands for an index, the digest is the index's.
func (c *Client) Image(ctx context.Context, imageName string) (recipe.Image, error) {
	ref, err := parseName(imageName)
	if err != nil {
		return recipe.Image{}, err
	}
	return c.images.get(ctx, lookup{ref.Name(), c.loginFor(ref)}, func() (found recipe.Image, err error) {
		err = c.askRegistry(ctx, ref, c.lookupTransport(), func(options []remote.Option) error {
			_, found, err = fetchImage(ref, options)
			return err
		})
		return found, err
	})
}

// Digest returns the digest that Image would, with a request that registries do not count as a pull.
func (c *Client) Digest(ctx context.Context, imageName string) (string, error) {
	ref, err := parseName(imageName)
	if err != nil {
		return "", err
	}
	return c.digests.get(ctx, lookup{ref.Name(), c.loginFor(ref)}, func() (string, error) {
		var head *v1.Descriptor
		err := c.askRegistry(ctx, ref, c.lookupTransport(), func(options []remote.Option) (err error) {
			head, err = remote.Head(ref, options...)
			return err
		})
		if err == nil {
			return head.Digest.String(), nil
		}
		if errors.Is(err, ErrUnavailable) {
			return "", err
		}
		// Some registries refuse a HEAD, or answer it without the digest.
		found, err := c.Image(ctx, imageName)
		return found.Digest, err
	})
}

// EachLayer calls visit with each layer of an image, lowest first, as the registry stores it.
// A layer is visited only after its digest has been checked.
func (c *Client) EachLayer(ctx context.Context, imageName string, visit func(io.Reader) error) error {
	ref, err := parseName(imageName)
	if err != nil {
		return err
	}
	var layers []v1.Layer
	err = c.askRegistry(ctx, ref, c.downloadTransport(), func(options []remote.Option) error {
		img, _, err := fetchImage(ref, options)
		if err == nil {
			layers, err = img.Layers()
		}
		return err
	})
	if err != nil {
		return err
	}
	file, err := tempfile.New()
	if err != nil {
		return err
	}
	defer file.Close()
	for i, layer := range layers {
		if err := c.retry(ctx, func() error { return saveLayer(layer, file) }); err != nil {
			return c.registryError(ref, err)
		}
		content, err := file.Written()
		if err != nil {
			return err
		}
		if err := visit(content); err != nil {
			return fmt.Errorf("layer %d of the image %s: %w", i+1, ref, err)
		}
	}
	return nil
}

func parseName(imageName string) (name.Reference, error) {
	ref, err := name.ParseReference(imageName)
	if err != nil {
		return nil, errors.New("the image's name is invalid; write it as [registry/]name[:tag][@digest], with the name in lower case")
	}
	return ref, nil
}

// askRegistry runs ask, with retries, and explains its failure.
func (c *Client) askRegistry(ctx context.Context, ref name.Reference, transport http.RoundTripper, ask func([]remote.Option) error) error {
	auth, err := c.authenticator(ctx, ref)
	if err != nil {
		return fmt.Errorf("getting a login for %s: %w", ref.Context().RegistryStr(), err)
	}
	options := []remote.Option{
		remote.WithContext(ctx), remote.WithAuth(auth), remote.WithTransport(transport), remote.WithPlatform(platform),
		// The library's own retries would multiply max_retries.
		remote.WithRetryPredicate(func(error) bool { return false }),
	}
	if err := c.retry(ctx, func() error { return ask(options) }); err != nil {
		return c.registryError(ref, err)
	}
	return nil
}

func fetchImage(ref name.Reference, options []remote.Option) (v1.Image, recipe.Image, error) {
	descriptor, err := remote.Get(ref, options...)
	if err != nil {
		return nil, recipe.Image{}, err
	}
	if err := checkIndex(descriptor); err != nil {
		return nil, recipe.Image{}, err
	}
	img, err := descriptor.Image()
	if err != nil {
		return nil, recipe.Image{}, err
	}
	file, err := img.ConfigFile()
	if err != nil {
		return nil, recipe.Image{}, err
	}
	if file.OS != "" && file.Architecture != "" && !file.Platform().Satisfies(platform) {
		return nil, recipe.Image{}, platformError(file.Platform().String())
	}
	config := file.Config
	return img, recipe.Image{
		Digest: descriptor.Digest.String(), Env: config.Env, User: config.User, Workdir: config.WorkingDir,
		Shell: config.Shell, OnBuild: config.OnBuild, Entrypoint: config.Entrypoint, Cmd: config.Cmd,
	}, nil
}

// checkIndex fails for an index that has only other platforms.
func checkIndex(descriptor *remote.Descriptor) error {
	if !descriptor.MediaType.IsIndex() {
		return nil
	}
	index, err := v1.ParseIndexManifest(bytes.NewReader(descriptor.Manifest))
	if err != nil {
		return err
	}
	var others []string
	for _, child := range index.Manifests {
		if child.Platform == nil || child.Platform.Satisfies(platform) {
			return nil
		}
		if child.Platform.OS != "unknown" { // An attestation has no platform.
			others = append(others, child.Platform.String())
		}
	}
	return platformError(strings.Join(slices.Compact(others), ", "))
}

func saveLayer(layer v1.Layer, file *tempfile.File) error {
	if err := file.Reset(); err != nil {
		return err
	}
	content, err := layer.Compressed()
	if err != nil {
		return err
	}
	defer content.Close()
	if _, err = io.Copy(file, content); err == nil || isConnectionError(err) || isDiskError(err) {
		return err
	}
	// The library has no exported error for a wrong size or digest.
	return errCorruptLayer
}
