package simulator

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/reference"
)

const sdkScript = `
const template = Template({ fileContextPath: process.cwd() })
	.fromImage("debian").setWorkdir("/app").copy("tools", "/opt/tools").runCmd("make");
await Template.build(template, "from-sdk", { memoryMB: 2048 });

const sandbox = await Sandbox.create("from-sdk", { metadata: { "k &": "a=b+c" } });
await Sandbox.create();
const listed = await Sandbox.list({ query: { metadata: { "k &": "a=b+c" } } }).nextItems();
await sandbox.files.write("note.txt", "written");
const results = [
	listed.length === 1 && listed[0].sandboxId === sandbox.sandboxId,
	listed[0].memoryMB,
	await sandbox.files.read("/opt/tools/run.py"),
	await sandbox.files.read("note.txt"),
	(await sandbox.commands.run("greet")).stdout,
];
await sandbox.pause();
await Sandbox.connect(sandbox.sandboxId);
console.log(...results, (await sandbox.getInfo()).state, await sandbox.kill());
`

func TestTheOfficialSDK(t *testing.T) {
	reference.RequireSDK(t)
	for version, generation := range map[string]Generation{reference.SDKSelfHosted: SelfHosted, reference.SDKCloud: Cloud} {
		t.Run(version, func(t *testing.T) {
			a := start(t, Config{Generation: generation})
			a.Script(Script{Contains: "greet", Stdout: "hello"})
			server := httptest.NewServer(a.strict)
			defer server.Close()
			dir := t.TempDir()
			must(t, os.Mkdir(filepath.Join(dir, "tools"), 0o755))
			must(t, os.WriteFile(filepath.Join(dir, "tools", "run.py"), []byte("copied"), 0o644))

			printed := reference.SDK{Version: version, URL: server.URL, APIKey: APIKey, Dir: dir}.Run(t, sdkScript)
			equal(t, "output", printed, "true 2048 copied written hello running true")
			equal(t, "creates on the newest route", len(a.Requests(generation.CreateSandboxRoute())), 2)
			equal(t, "connects on the newest route", len(a.Requests(generation.ConnectSandboxRoute())), 1)
			build, _ := a.Launches("from-sdk")
			equal(t, "RUN's directory", build.Runs[0].Workdir, "/app")
		})
	}
}
