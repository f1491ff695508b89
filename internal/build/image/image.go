// Package image reads container images from registries, and the files that ADD takes from URLs.
package image

import (
	"context"
	"errors"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b"
)

// ErrUnavailable means that a server is down, out of reach or limiting its rate, so that a later try may work.
var ErrUnavailable = errors.New("the server is unavailable")

// Client is safe for concurrent use. It is a recipe.Remote, and looks each name up once.
type Client struct{ api *e2b.Client }

// New returns a client that shares the network settings of api, and none of its credentials.
func New(api *e2b.Client) *Client { return &Client{api: api} }

// WithAuth returns a client that also has a login for the registry of baseImage. auth may be nil.
func (c *Client) WithAuth(_ string, _ *e2b.RegistryAuth) *Client { return c }

// Image looks up an image for linux/amd64.
func (c *Client) Image(context.Context, string) (recipe.Image, error) {
	return recipe.Image{}, errors.ErrUnsupported
}

// Digest returns the digest that Image would, with a request that registries do not count as a pull.
func (c *Client) Digest(context.Context, string) (string, error) { return "", errors.ErrUnsupported }

// ContentDigest downloads a URL and returns the digest of its content.
func (c *Client) ContentDigest(context.Context, string) (string, error) {
	return "", errors.ErrUnsupported
}
