package team_test

import (
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/reference"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestE2BsSDKStartsSandboxesFromOurTemplate(t *testing.T) {
	reference.RequireSDK(t)
	t.Parallel()
	for version, generation := range map[string]simulator.Generation{reference.SDKSelfHosted: simulator.SelfHosted, reference.SDKCloud: simulator.Cloud} {
		t.Run(version, func(t *testing.T) {
			w := tftest.New(t, simulator.Config{Generation: generation}).Config(fixture.EveryKindOfCall)
			w.Apply()
			printed := reference.SDK{Version: version, URL: w.URL, APIKey: simulator.APIKey, Env: []string{"REFERENCE=" + w.Attr(fixture.App, "reference")}}.Run(t, `
const byName = await Sandbox.create("app");
await Sandbox.create(process.env.REFERENCE);
const listed = await Sandbox.list().nextItems();
console.log(await byName.files.read("/opt/hello"), listed.map((sandbox) => sandbox.name).join());`)
			tftest.Equal(t, "what the SDK saw", printed, "hello app,app,app")
		})
	}
}
