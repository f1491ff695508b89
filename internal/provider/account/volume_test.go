package account_test

import (
	"fmt"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestAMountedVolumeIsNotDestroyed(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		w.Config(fixture.VolumeNamed("Data") + fixture.Sandbox(`volume_mounts = { "/data" = e2b_volume.data.name }`)).Apply()
		mounts := []simulator.VolumeMount{{Name: "Data", Path: "/mnt"}}
		busy := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{VolumeMounts: mounts})[0]
		asleep := w.Sim.SeedSandboxes(1, simulator.SandboxSeed{VolumeMounts: mounts, Paused: true})[0]
		bystanders := w.Sim.SeedSandboxes(101, simulator.SandboxSeed{})

		w.TryApply("-destroy").Fails(busy+" (running)", asleep+" (paused)", "force_destroy").Omits(bystanders[0])
		tftest.Equal(t, "state", w.Addresses(), []string{fixture.DataVolume})
		tftest.Only(t, "volume", w.Sim.Volumes())

		w.Config(fixture.VolumeNamed("Data", "force_destroy = true")).Apply().Does("update " + fixture.DataVolume)
		w.Destroy()
		tftest.Equal(t, "volumes", w.Sim.Volumes(), nil)
	})
}

func TestAnExistingVolumeIsRefusedImportedAndListed(t *testing.T) {
	w := fixture.OnCloud(t).Config(`data "e2b_volumes" "all" {}`)
	w.TryApply().Succeeds()
	tftest.Equal(t, "no volumes", w.Attr("data.e2b_volumes.all", "volumes"), "[]")

	fixture.CallAsTeammate(w, "POST", "/volumes", `{"name": "data"}`)
	fixture.CallAsTeammate(w, "POST", "/volumes", `{"name": "Data"}`)
	id := w.Sim.Volumes()[0].ID
	w.Config(fixture.VolumeNamed("data")).TryApply().Fails("to = e2b_volume.NAME", fmt.Sprintf("id = %q", id))
	w.Run("import", "-no-color", fixture.DataVolume, "absent").Fails("not found")
	w.Import(fixture.DataVolume, "data")
	w.Config(fixture.VolumeNamed("data") + `data "e2b_volumes" "all" {}`).Apply().Does()
	tftest.Equal(t, "names", w.Attr("data.e2b_volumes.all", "names"), `["Data","data"]`)
	tftest.Equal(t, "IDs", []string{w.Attr(fixture.DataVolume, "id"), w.Attr("data.e2b_volumes.all", "volumes", "1", "id")}, []string{id, id})
	w.Config(fixture.VolumeNamed("other")).Plan().Does("replace " + fixture.DataVolume)
}
