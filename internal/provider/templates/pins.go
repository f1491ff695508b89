package templates

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/image"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
	"github.com/e2b-tf/terraform-provider-e2b/internal/cli"
	"github.com/e2b-tf/terraform-provider-e2b/internal/provider/core"
)

// pinsKey holds what the last successful apply looked up, beyond the digests in the images attribute.
const pinsKey core.PrivateKey[*pins] = "pins"

type pins struct {
	// Configs holds each image's settings, by its digest.
	Configs map[string]recipe.Image `json:"configs,omitempty"`
	// Downloads holds the digest of each URL's content, by a hash of the URL, which may hold a token.
	Downloads map[string]string `json:"downloads,omitempty"`
}

// pinnedRemote is a recipe.Remote that answers from state where it can, and records its answers.
type pinnedRemote struct {
	// client returns nil if lookups must wait for the apply.
	client func() *image.Client
	// digests maps the names that are pinned to their digests.
	digests map[string]string
	pinned  pins
	// recheckImages and recheckDownloads ask the server even about what is pinned.
	recheckImages, recheckDownloads bool

	mutex       sync.Mutex
	usedDigests map[string]string
	used        pins
	// outages holds the failure of each check after which the pin was kept.
	outages map[string]error
}

// newPinnedRemote returns the remote of a plan. New rebuild_triggers drop the prior state's pins.
func newPinnedRemote(ctx context.Context, plan, prior templateModel, stored *pins, client func() *image.Client) *pinnedRemote {
	// A destroy throws this plan away, so it need not wait for a registry that is down.
	recheck := (plan.pullsAlways() || plan.Pull.IsUnknown()) && !cli.IsDestroying()
	r := &pinnedRemote{
		client: sync.OnceValue(client), recheckImages: recheck, recheckDownloads: recheck,
		usedDigests: map[string]string{}, outages: map[string]error{},
		used: pins{Configs: map[string]recipe.Image{}, Downloads: map[string]string{}},
	}
	if stored != nil {
		r.pinned = *stored
	}
	if core.FullyKnown(ctx, plan.RebuildTriggers) && plan.hasTriggersOf(prior.buildInputs) {
		r.digests = core.StringMapOf(prior.Images)
	} else {
		r.pinned.Downloads = nil
	}
	return r
}

// holdTo makes the remote answer with the planned digests, wherever the tags point by now.
func (r *pinnedRemote) holdTo(planned types.Map) {
	r.digests, r.recheckImages = core.StringMapOf(planned), false
}

func (r *pinnedRemote) Image(ctx context.Context, name string) (recipe.Image, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if digest, answered := r.usedDigests[name]; answered {
		return r.used.Configs[digest], nil
	}
	found, err := r.lookUp(ctx, name)
	if err == nil {
		r.usedDigests[name], r.used.Configs[found.Digest] = found.Digest, found
	}
	return found, err
}

func (r *pinnedRemote) lookUp(ctx context.Context, name string) (recipe.Image, error) {
	digest := r.digests[name]
	config, hasConfig := r.pinned.Configs[digest]
	recheck := r.recheckImages && !strings.Contains(name, "@")
	if hasConfig && !recheck {
		return config, nil
	}
	client := r.client()
	switch {
	case client == nil || recipe.IsUnknown(name):
		return recipe.Image{Digest: recipe.Unknown}, nil
	case digest == "" || recheck && !hasConfig:
		return client.Image(ctx, name)
	case !hasConfig:
		return imageAt(ctx, client, name, digest)
	}

	current, err := client.Digest(ctx, name)
	if err == nil && current != digest {
		var moved recipe.Image
		if moved, err = client.Image(ctx, name); err == nil {
			return moved, nil
		}
	}
	return config, r.unlessOutage(name, err)
}

// imageAt returns the image that the name had at the digest. It tries the name first, because the client
// remembers it from the plan that Terraform repeats just before an apply.
func imageAt(ctx context.Context, client *image.Client, name, digest string) (recipe.Image, error) {
	current, err := client.Image(ctx, name)
	if current.Digest == digest || errors.Is(err, image.ErrUnavailable) {
		return current, err
	}
	name, _, _ = strings.Cut(name, "@")
	return client.Image(ctx, name+"@"+digest)
}

func (r *pinnedRemote) ContentDigest(ctx context.Context, url string) (string, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	key := fmt.Sprintf("%x", sha256.Sum256([]byte(url)))
	if digest, answered := r.used.Downloads[key]; answered {
		return digest, nil
	}
	digest := r.pinned.Downloads[key]
	if digest == "" || r.recheckDownloads {
		client := r.client()
		if client == nil || recipe.IsUnknown(url) {
			return recipe.Unknown, nil
		}
		current, err := client.ContentDigest(ctx, url)
		if err == nil {
			digest = current
		} else if digest == "" || r.unlessOutage(key, err) != nil {
			return "", err
		}
	}
	r.used.Downloads[key] = digest
	return digest, nil
}

// unlessOutage returns err, unless it says that the server is down. It then records it for a warning.
func (r *pinnedRemote) unlessOutage(key string, err error) error {
	if errors.Is(err, image.ErrUnavailable) {
		r.outages[key] = err
		return nil
	}
	return err
}

func (r *pinnedRemote) sortedOutages() []error {
	return core.ConvertAll(slices.Sorted(maps.Keys(r.outages)), func(key string) error { return r.outages[key] })
}

// isKnown reports whether every image could be looked up.
func (r *pinnedRemote) isKnown() bool {
	_, deferred := r.used.Configs[recipe.Unknown]
	return !deferred
}

// images returns the value of the images attribute. It is null if there are none, as it is in the state of 0.1.0.
func (r *pinnedRemote) images(ctx context.Context) types.Map {
	if len(r.usedDigests) == 0 {
		return types.MapNull(types.StringType)
	}
	value, _ := types.MapValueFrom(ctx, types.StringType, r.usedDigests) // Strings always convert.
	return value
}

// usedPins returns the value for pinsKey.
func (r *pinnedRemote) usedPins() *pins {
	if len(r.used.Configs)+len(r.used.Downloads) == 0 {
		return nil
	}
	return &r.used
}

// unknownRemote is a recipe.Remote that looks nothing up.
type unknownRemote struct{}

func (unknownRemote) Image(context.Context, string) (recipe.Image, error) {
	return recipe.Image{Digest: recipe.Unknown}, nil
}

func (unknownRemote) ContentDigest(context.Context, string) (string, error) {
	return recipe.Unknown, nil
}
