package sandbox

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/e2b-tf/terraform-provider-e2b/internal/e2b/envd"
	"github.com/e2b-tf/terraform-provider-e2b/internal/names"
)

// unknownText stands for the text of a file whose last change the sandbox may lack.
// It differs from what is wanted, so the next sync writes or deletes the file.
const unknownText = "(not known, since the last change to it failed or was lost)"

// FileError is a failure to write or delete files.
type FileError struct {
	// Path is the file that could not be written. It is empty if deleting failed.
	Path string
	error
}

func (e FileError) Unwrap() error { return e.error }

// syncFiles deletes the files that are not wanted and writes those that differ.
// It keeps has up to date as it goes, so that has is still right after a failure.
func syncFiles(ctx context.Context, agent envd.Agent, has, wanted map[string]string) error {
	dropped := slices.DeleteFunc(slices.Sorted(maps.Keys(has)), func(path string) bool { _, kept := wanted[path]; return kept })
	if err := agent.RemoveFiles(ctx, dropped); err != nil {
		return FileError{error: fmt.Errorf("deleting %s: %w", names.JoinFirst(dropped, 5), err)}
	}
	for _, path := range dropped {
		delete(has, path)
	}

	for _, path := range slices.Sorted(maps.Keys(wanted)) {
		if old, exists := has[path]; exists && old == wanted[path] {
			continue
		}
		if err := agent.WriteFile(ctx, path, wanted[path]); err != nil {
			if !envd.WasRefused(err) { // The write may have happened.
				has[path] = unknownText
			}
			return FileError{path, fmt.Errorf("writing %s: %w", path, err)}
		}
		has[path] = wanted[path]
	}
	return nil
}
