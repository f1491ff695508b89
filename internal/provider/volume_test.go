package provider_test

import (
	"fmt"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

const dataVolume = "e2b_volume.data"

func volumeNamed(name string, more ...string) string {
	return declare(dataVolume, append(more, fmt.Sprintf("name = %q", name))...)
}

func TestAMountedVolumeIsNotDestroyed(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		w.Config(volumeNamed("Data") + sandbox(`volume_mounts = { "/data" = e2b_volume.data.name }`)).Apply()
		mounts := []simulator.VolumeMount{{Name: "Data", Path: "/mnt"}}
		busy := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{VolumeMounts: mounts})[0]
		asleep := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{VolumeMounts: mounts, Paused: true})[0]
		bystanders := w.Sim.SeedSandboxes(101, simulator.SandboxSeed{})

		w.TryApply("-destroy").Fails(busy+" (running)", asleep+" (paused)", "force_destroy").Omits(bystanders[0])
		tftest.Equal(t, "state", w.Addresses(), []string{dataVolume})
		tftest.Only(t, "volume", w.Sim.Volumes())

		w.Config(volumeNamed("Data", "force_destroy = true")).Apply().Does("update " + dataVolume)
		w.Destroy()
		tftest.Equal(t, "volumes", w.Sim.Volumes(), nil)
	})
}

func TestAnExistingVolumeIsRefusedImportedAndListed(t *testing.T) {
	w := onCloud(t).Config(`data "e2b_volumes" "all" {}`)
	w.TryApply().Succeeds()
	tftest.Equal(t, "no volumes", w.Attr("data.e2b_volumes.all", "volumes"), "[]")

	meddle(w, "POST", "/volumes", `{"name": "data"}`)
	meddle(w, "POST", "/volumes", `{"name": "Data"}`)
	id := w.Sim.Volumes()[0].ID
	w.Config(volumeNamed("data")).TryApply().Fails("to = e2b_volume.NAME", fmt.Sprintf("id = %q", id))
	w.Run("import", "-no-color", dataVolume, "absent").Fails("not found")
	w.Import(dataVolume, "data")
	w.Config(volumeNamed("data") + `data "e2b_volumes" "all" {}`).Apply().Does()
	tftest.Equal(t, "names", w.Attr("data.e2b_volumes.all", "names"), `["Data","data"]`)
	tftest.Equal(t, "IDs", []string{w.Attr(dataVolume, "id"), w.Attr("data.e2b_volumes.all", "volumes", "1", "id")}, []string{id, id})
	w.Config(volumeNamed("other")).Plan().Does("replace " + dataVolume)
}
