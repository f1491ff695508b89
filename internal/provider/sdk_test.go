package provider_test

import (
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/reference"
	"github.com/e2b-tf/terraform-provider-e2b/internal/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/tftest"
)

func TestE2BsSDKStartsSandboxesFromOurTemplate(t *testing.T) {
	reference.RequireSDK(t)
	t.Parallel()
	for version, generation := range map[string]simulator.Generation{reference.SDKSelfHosted: simulator.SelfHosted, reference.SDKCloud: simulator.Cloud} {
		t.Run(version, func(t *testing.T) {
			w := tftest.New(t, simulator.Config{Generation: generation}).Config(everyKindOfCall)
			w.Apply()
			printed := reference.SDK{Version: version, URL: w.URL, APIKey: simulator.APIKey, Env: []string{"REFERENCE=" + w.Attr(app, "reference")}}.Run(t, `
const byName = await Sandbox.create("app");
await Sandbox.create(process.env.REFERENCE);
const listed = await Sandbox.list().nextItems();
console.log(await byName.files.read("/opt/hello"), listed.map((sandbox) => sandbox.name).join());`)
			tftest.Equal(t, "what the SDK saw", printed, "hello app,app,app")
		})
	}
}
