package recipetest

import (
	"context"
	"fmt"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

// Remote is a recipe.Remote that answers from maps.
type Remote struct {
	Images map[string]recipe.Image
	// URLs gives the digest of each URL's content.
	URLs map[string]string
	// Asked lists the names and URLs that were looked up, in order.
	Asked []string
}

// Image implements recipe.Remote.
func (r *Remote) Image(_ context.Context, name string) (recipe.Image, error) {
	return answer(r, r.Images, name)
}

// ContentDigest implements recipe.Remote.
func (r *Remote) ContentDigest(_ context.Context, url string) (string, error) {
	return answer(r, r.URLs, url)
}

func answer[T any](r *Remote, answers map[string]T, name string) (T, error) {
	r.Asked = append(r.Asked, name)
	found, ok := answers[name]
	if !ok {
		return found, fmt.Errorf("%s does not exist", name)
	}
	return found, nil
}
