package recipe

import (
	"encoding/json"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/layer"
)

// Files is what one COPY, ADD or bind mount takes. It has a key at plan, and bytes only at apply.
// Exactly one of Local, Stage, Image and Download is set.
//
// The bytes are a tar archive, called a payload, with owners and modes, and with one top directory:
//
//   - "file" holds sources that are single files, if all of them are. Where the destination is not a directory, a file takes its name.
//   - "tree" holds what is merged into the destination directory. Its own owner and mode are those of the last source directory.
type Files struct {
	// Local comes from the context or a heredoc, and is laid out as a payload already.
	Local *layer.Layer
	// Stage is another stage of the Dockerfile. If its FromImage is Scratch, it has only Copy and Workdir actions.
	Stage *Recipe
	// Image is written name@digest.
	Image    string
	Download *Download

	// Selection applies to all but Local.
	Selection Selection
}

// Scratch is the empty image. E2B cannot start it, so the provider puts such a stage together itself.
const Scratch = "scratch"

// Selection picks files out of a stage or an image.
type Selection struct {
	// Sources start at the root, and may hold wildcards.
	Sources []string `json:"sources,omitempty"`
	// Exclude and Parents are the flags of those names.
	Exclude []string `json:"exclude,omitempty"`
	Parents bool     `json:"parents,omitempty"`
	// Chmod is octal or symbolic. Empty keeps the modes.
	Chmod string `json:"chmod,omitempty"`
}

// Download is the source of an ADD that is a URL.
type Download struct {
	URL string `json:"url"`
	// Digest is that of the content, such as "sha256:…".
	Digest string `json:"digest"`
	// Unpack is --unpack=true.
	Unpack bool `json:"unpack,omitempty"`
}

// Key is a hex SHA-256 that stands for the payload.
func (f *Files) Key() string {
	text, _ := f.MarshalJSON() // Strings, numbers and booleans always encode.
	return digest("files", string(text))
}

// MarshalJSON gives the form in which digests cover the files, with a digest in place of a layer or a stage.
func (f *Files) MarshalJSON() ([]byte, error) {
	summary := struct {
		Local     string    `json:"local,omitempty"`
		Stage     string    `json:"stage,omitempty"`
		Image     string    `json:"image,omitempty"`
		Download  *Download `json:"download,omitempty"`
		Selection Selection `json:"selection,omitzero"`
	}{Image: f.Image, Download: f.Download, Selection: f.Selection}
	if f.Local != nil {
		summary.Local = f.Local.Hash()
	}
	if f.Stage != nil {
		summary.Stage = f.Stage.Digest()
	}
	return json.Marshal(summary)
}

// Files returns the payloads that the step needs.
func (s Step) Files() (all []*Files) {
	mounts := s.Mounts
	if s.Action != nil && s.Action.Copy != nil {
		all = append(all, s.Action.Copy.Files)
	}
	if s.Action != nil && s.Action.Run != nil {
		mounts = s.Action.Run.Mounts
	}
	for _, mount := range mounts {
		if mount.Files != nil {
			all = append(all, mount.Files)
		}
	}
	return all
}
