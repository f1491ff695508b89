package builder

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/hashicorp/terraform-plugin-log/tflog"
	"golang.org/x/sync/errgroup"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/layer"
	"github.com/e2b-tf/terraform-provider-e2b/internal/build/lower"
)

const parallelUploads = 8

// upload archives and sends the files that the team's store lacks.
func (b Builder) upload(ctx context.Context, templateID string, steps []lower.Step) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelUploads)
	queued := map[string]bool{}
	for _, step := range steps {
		if step.Layer == nil || queued[step.Layer.Hash()] {
			continue
		}
		queued[step.Layer.Hash()] = true
		group.Go(func() error {
			if err := b.uploadLayer(ctx, templateID, step.Layer); err != nil {
				return fmt.Errorf("uploading the files of %s: %w", step.Origin, err)
			}
			return nil
		})
	}
	return group.Wait()
}

// uploadLayer uploads one layer, unless the store has it. The archive is written to a temporary file,
// because the store needs its length up front and a retry must send it again.
func (b Builder) uploadLayer(ctx context.Context, templateID string, files *layer.Layer) error {
	slot, err := b.API.UploadSlot(ctx, templateID, files.Hash())
	if err != nil || slot.Present {
		return err
	}
	archive, err := os.CreateTemp("", "e2b-layer-*.tar.gz")
	if err != nil {
		return err
	}
	// Unlink the file at once, so that it cannot outlive a killed process. Windows allows that only after
	// Close.
	if os.Remove(archive.Name()) != nil {
		defer os.Remove(archive.Name())
	}
	defer archive.Close()

	if err := files.WriteArchive(ctx, archive); err != nil {
		return err
	}
	size, err := archive.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	tflog.Info(ctx, "Uploading files", map[string]any{"files_hash": files.Hash(), "bytes": size})
	return b.API.Upload(ctx, slot, archive, size)
}
