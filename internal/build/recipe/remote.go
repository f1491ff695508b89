package recipe

import "context"

// Remote tells Compile about what is not on this machine. Compile asks only when the recipe depends on the answer.
// A digest that is Unknown means that only the apply can tell.
type Remote interface {
	// Image looks up an image by the name that the user wrote, for linux/amd64.
	Image(ctx context.Context, name string) (Image, error)
	// ContentDigest returns the digest of what a URL serves, such as "sha256:…".
	ContentDigest(ctx context.Context, url string) (string, error)
}

// Image is what a build takes from an image besides its files. Its JSON is part of the state format.
type Image struct {
	Digest string `json:"digest"`
	// Env holds NAME=value entries.
	Env        []string `json:"env,omitempty"`
	User       string   `json:"user,omitempty"`
	Workdir    string   `json:"workdir,omitempty"`
	Shell      []string `json:"shell,omitempty"`
	OnBuild    []string `json:"on_build,omitempty"`
	Entrypoint []string `json:"entrypoint,omitempty"`
	Cmd        []string `json:"cmd,omitempty"`
}
