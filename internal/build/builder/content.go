package builder

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

// CreatingTag marks a template whose create has not finished, so that the next apply can resume it.
const CreatingTag = "tf-creating"

var contentTagPattern = regexp.MustCompile(`^tf-[0-9a-f]{24}$`)

// Content is all that shapes a build.
type Content struct {
	Recipe        *recipe.Recipe
	CPUCount      int64
	MemoryMB      int64
	MinFreeDiskMB *int64
	Triggers      map[string]string
}

// Hash identifies the build. A different result for the same content would rebuild every user's templates,
// so a new field may add a line only when that field is set.
func (c Content) Hash() string {
	sum := sha256.New()
	fmt.Fprintf(sum, "terraform-provider-e2b content v1\nrecipe %s\ncpu %d\nmemory %d\n", c.Recipe.Digest(), c.CPUCount, c.MemoryMB)
	if c.MinFreeDiskMB != nil {
		fmt.Fprintf(sum, "disk %d\n", *c.MinFreeDiskMB)
	}
	for _, key := range slices.Sorted(maps.Keys(c.Triggers)) {
		fmt.Fprintf(sum, "trigger %x %x\n", key, c.Triggers[key])
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// ContentTag returns the tag under which the content with that hash is built.
func ContentTag(hash string) string { return fmt.Sprintf("tf-%.24s", hash) }

// IsContentTag reports whether ContentTag could have given the tag.
func IsContentTag(tag string) bool { return contentTagPattern.MatchString(tag) }

// IsOwnTag reports whether the tag is the provider's rather than a user's.
func IsOwnTag(tag string) bool { return tag == CreatingTag || IsContentTag(tag) || isLockTag(tag) }

func isUserTag(tag string) bool { return !IsOwnTag(tag) }
