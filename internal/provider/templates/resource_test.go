package templates_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/simulator"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

func TestTemplateWithEveryKindOfStep(t *testing.T) {
	tftest.OnBoth(t, func(t *testing.T, w *tftest.Workspace) {
		w.Write("src/e2b.Dockerfile", "ARG V\nFROM python:${V} AS runtime\nENV DEMO_HOME=/srv/demo\nCOPY main.py $DEMO_HOME/\nFROM unused\n")
		w.Write("src/main.py", "print()")
		w.Write("src/fixtures/a.csv", "a")
		w.Write("src/fixtures/a.pyc", "ignored")
		w.Config(fixture.Template(`
  dockerfile = "${path.module}/src/e2b.Dockerfile"
  ignore     = ["**/*.pyc"]
  build_args = { V = "3.12" }
  target     = "runtime"
  base_env   = { LANG = "C.UTF-8" }
  step { apt = ["gdal-bin"] }
  step { pip = ["numpy>=1.26,<2"] }
  step { npm = ["typescript"] }
  step {
    git         = "https://example.com/tools.git"
    ref         = "v1"
    destination = "/opt/tools"
  }
  step {
    copy        = "fixtures"
    destination = "/data"
    owner       = "user"
    mode        = "0755"
  }
  step {
    content     = jsonencode({ a = 1 })
    destination = "/etc/settings.json"
  }
  step { env = { DATA = "/data" } }
  step { workdir = "/data" }
  step { run = "make all" }
  step { user = "agent" }
  start_cmd = "python -m agent"
  ready_cmd = "true"
  cpu_count = 4
  memory_mb = 2048
  tags      = ["default", "v1"]
  public    = true`)+fixture.BoxOfApp).Apply().Does("create "+fixture.App, "create "+fixture.Box)

		build := fixture.LaunchedBuild(w, "app:v1")
		tftest.Equal(t, "reference", w.Attr(fixture.App, "reference"), build.TemplateID+":"+build.ID)
		tftest.Equal(t, "full_name", w.Attr(fixture.App, "full_name"), "acme/app")
		tftest.Equal(t, "content tag", fixture.TheTemplate(w).Tags["tf-"+w.Attr(fixture.App, "content_hash")[:24]], build.ID)
		tftest.Equal(t, "number of tags", len(fixture.TheTemplate(w).Tags), 3)
		tftest.Equal(t, "public", fixture.TheTemplate(w).Public, true)
		tftest.Equal(t, "base", *build.Request.FromImage, "python:3.12")
		tftest.Equal(t, "size", []int{build.CPUCount, build.MemoryMB}, []int{4, 2048})
		tftest.Equal(t, "defaults", []string{build.User, build.Workdir}, []string{"agent", "/data"})
		tftest.Equal(t, "commands", []string{build.Request.StartCmd, build.Request.ReadyCmd}, []string{"python -m agent", "true"})
		tftest.Equal(t, "sandbox env", fixture.TheSandbox(w).EnvVars, map[string]string{"LANG": "C.UTF-8", "DEMO_HOME": "/srv/demo", "DATA": "/data"})

		for name, want := range map[string]string{
			"/srv/demo/main.py": "print() 644 root:root", "/data/a.csv": "a 755 user:user", "/data/a.pyc": " 0 ",
			"/etc/settings.json": `{"a":1} 644 user:user`,
		} {
			file, _ := build.Stat(name)
			tftest.Equal(t, name, fmt.Sprintf("%s %o %s", file.Text, file.Mode, file.Owner), want)
		}
		for _, command := range []string{"apt-get install -y gdal-bin", "pip install 'numpy>=1.26,<2'", "npm install -g typescript", "--branch v1", "make all"} {
			if !strings.Contains(fmt.Sprint(build.Runs), command) {
				t.Errorf("no step ran %q: %v", command, build.Runs)
			}
		}
		if steps := w.Attr(fixture.App, "build_steps"); strings.Contains(steps, "/srv/demo") || strings.Contains(steps, "3.12") {
			t.Errorf("build_steps holds values: %s", steps)
		}
		w.Destroy()
		tftest.Equal(t, "things left", len(w.Sim.Templates())+len(w.Sim.Sandboxes()), 0)
	})
}

func TestWhatRebuildsAndWhatDoesNot(t *testing.T) {
	w := fixture.OnCloud(t)
	const dockerfile = "FROM debian:12\nARG MODE=a\nRUN make\nCOPY tools /opt/tools\n"
	for _, folder := range []string{"here", "moved"} {
		w.Write(folder+"/Dockerfile", dockerfile)
		w.Write(folder+"/.dockerignore", "tools/cache\n!tools/cache/keep\n")
		w.Write(folder+"/tools/run.sh", "1")
		w.Write(folder+"/tools/cache/keep", "1")
	}
	config := func(arguments string) *tftest.Workspace {
		return w.Config(fixture.Template(`dockerfile = "moved/Dockerfile"`+"\n"+arguments) + fixture.BoxOfApp)
	}
	w.Config(fixture.Template(`dockerfile = "here/Dockerfile"`) + fixture.BoxOfApp).Apply()
	id := w.Attr(fixture.App, "id")

	if err := os.Chmod(w.Path("moved/tools/run.sh"), 0o664); err != nil {
		t.Fatal(err)
	}
	config("").Apply().Does("update " + fixture.App)
	w.Write("moved/Dockerfile", "# a comment\n"+dockerfile)
	w.Write("moved/README.md", "no step copies this")
	w.Write("moved/tools/cache/junk", "ignored")
	w.Settled()
	fixture.CheckBuildCount(w, 1)

	for i, change := range []func(){
		func() { w.Write("moved/tools/run.sh", "2") },
		func() { w.Write("moved/tools/cache/keep", "2") },
		func() { _ = os.Chmod(w.Path("moved/tools/run.sh"), 0o755) },
		func() { config(`build_args = { MODE = "b" }`) },
		func() { config(`memory_mb = 2048`) },
	} {
		change()
		w.Apply().Does("update "+fixture.App, "replace "+fixture.Box)
		fixture.CheckBuildCount(w, i+2)
		tftest.Equal(t, "the sandbox's build", fixture.TheSandbox(w).BuildID, fixture.LaunchedBuild(w, id).ID)
	}
	tftest.Equal(t, "uploads", len(w.Sim.Requests(simulator.RouteUpload)), 4)
}

func TestRebuildTriggersSwitchTheCacheOffOnce(t *testing.T) {
	w := fixture.OnCloud(t)
	for _, step := range []struct {
		week, command string
		forced        bool
	}{{"1", "a", false}, {"2", "a", true}, {"2", "b", false}} {
		w.Config(fixture.TemplateThatRuns(step.command, "rebuild_triggers = { week = "+step.week+" }")).Apply()
		tftest.Equal(t, "force", fixture.LaunchedBuild(w, "app").Request.Force, step.forced)
	}
	fixture.CheckBuildCount(w, 3)
}

func TestAChildFollowsItsBaseByReference(t *testing.T) {
	w := fixture.OnCloud(t)
	child := func(base string) string {
		return "resource \"e2b_template\" \"child\" {\n  name = \"child\"\n  from_template = " + base + "\n}\n"
	}
	w.Config(fixture.TemplateThatRuns("a", "") + child("e2b_template.app.reference")).Apply().Omits("will not follow")
	w.Config(fixture.TemplateThatRuns("b", "")+child("e2b_template.app.reference")).Apply().Does("update "+fixture.App, "update e2b_template.child")
	tftest.Equal(t, "base", *fixture.LaunchedBuild(w, "child").Request.FromTemplate, w.Attr(fixture.App, "reference"))

	w.Config(fixture.TemplateThatRuns("b", "") + child(`"app"`)).Plan().Says("will not follow its base")
	w.Config(fixture.TemplateThatRuns("b", "") + child(`"base"`)).Plan().Omits("will not follow")
}

func TestRegistryCredentials(t *testing.T) {
	t.Parallel()
	for block, want := range map[string]simulator.RegistryAuth{
		"username = \"u\"\npassword_wo = \"first\"": {Type: "registry", Username: "u", Password: "first"},
		`gcp_service_account_json_wo = "\"first\""`: {Type: "gcp", ServiceAccountJSON: `"first"`},
		"aws_access_key_id = \"id\"\naws_secret_access_key_wo = \"first\"\naws_region = \"r\"": {
			Type: "aws", AWSAccessKeyID: "id", AWSSecretAccessKey: "first", AWSRegion: "r",
		},
	} {
		t.Run(want.Type, func(t *testing.T) {
			w := tftest.New(t, simulator.Config{Images: map[string]simulator.Image{"debian:12": {Credentials: &want}}})
			w.Config(fixture.Template(fixture.Debian)).TryApply().Fails("access denied", "the base image")
			config := fixture.Template(fixture.Debian + "registry_auth {\n" + block + "\n}")
			w.Config(config).Apply()
			w.Config(strings.Replace(config, "first", "rotated", 1)).Settled()
		})
	}
}

func TestNullEmptyAndOmittedTemplateArguments(t *testing.T) {
	w := fixture.OnCloud(t)
	const content = `dockerfile_content = "FROM debian:12"` + "\n"
	var null string
	for name := range strings.FieldsSeq(`from_image from_template dockerfile context ignore build_args target base_env start_cmd ready_cmd
		cpu_count memory_mb min_free_disk_mb rebuild_triggers verify tags public keep_builds`) {
		null += name + " = null\n"
	}
	w.Config(fixture.Template(content) + fixture.BoxOfApp).Apply()
	w.Config(fixture.Template(content+null) + fixture.BoxOfApp).Settled()

	empty := fixture.Template(content + `
  context          = ""
  ignore           = []
  build_args       = {}
  target           = ""
  base_env         = { UNSET = null }
  start_cmd        = ""
  ready_cmd        = ""
  rebuild_triggers = {}
  verify           = []
  tags             = []
  step { apt = [] }
  step { pip = [] }
  step { npm = [] }
  step {
    env  = {}
    user = null
  }
  registry_auth {}
  timeouts {}`)
	w.Config(empty + fixture.BoxOfApp).Apply().Does("update " + fixture.App).Says("Tags left in place")
	w.Config(fixture.Template(content) + fixture.BoxOfApp).Apply().Does("update " + fixture.App)
	fixture.CheckBuildCount(w, 1)

	w.Destroy()
	w.Config(empty + fixture.BoxOfApp).Apply()
	tftest.Equal(t, "tags with tags = []", len(fixture.TheTemplate(w).Tags), 1)
}

func TestTemplateInputsUnknownAtPlan(t *testing.T) {
	w := fixture.OnCloud(t)
	config := func(nonce int) string {
		return fixture.UnknownUntilApply(fmt.Sprintf(`{ name = "app", image = "debian:12", cpus = 4, tags = ["v1"], commands = ["a", "b"], nonce = %d }`, nonce)) + `
resource "e2b_template" "app" {
  name       = "app"
  from_image = terraform_data.late.output.image
  cpu_count  = terraform_data.late.output.cpus
  tags       = terraform_data.late.output.tags
  base_env   = { A = terraform_data.late.output.name }
  dynamic "step" {
    for_each = terraform_data.late.output.commands
    content { run = step.value }
  }
  dynamic "registry_auth" {
    for_each = slice(terraform_data.late.output.tags, 0, 1)
    content {
      username    = registry_auth.value
      password_wo = "p"
    }
  }
}`
	}
	w.Config(config(1)).Apply()
	w.Config(config(2)).Apply().Does("update terraform_data.late", "update "+fixture.App)
	fixture.CheckBuildCount(w, 1)
	tftest.Equal(t, "steps run", len(fixture.LaunchedBuild(w, "app:v1").Runs), 2)
}

func TestOnlyANewNameReplaces(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.Template(fixture.Debian) + fixture.BoxOfApp).Apply()
	w.Config(strings.Replace(fixture.Template(fixture.Debian), `name = "app"`, `name = "base"`, 1)+fixture.BoxOfApp).Apply().Does("replace "+fixture.App, "replace "+fixture.Box)
	tftest.Equal(t, "name", fixture.TheTemplate(w).Name, "base")
}

func TestMinFreeDisk(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.Template(fixture.Debian + "min_free_disk_mb = 0")).Apply().Omits("ignores")
	tftest.Equal(t, "min_free_disk_mb", fixture.LaunchedBuild(w, "app").MinFreeDiskMB, new(0))
}

func TestMinFreeDiskOnAServerThatIgnoresIt(t *testing.T) {
	fixture.OnSelfHosted(t).Config(fixture.Template(fixture.Debian + "min_free_disk_mb = 512")).Apply().Says("ignores min_free_disk_mb")
}

func TestTheContextIsTheTerraformFolder(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Write("secret.auto.tfvars", "")
	w.Config(fixture.Template(`dockerfile_content = "FROM debian:12\nCOPY . /app"` + "\ncontext = path.module"))
	w.Plan("-out=tfplan")
	w.Run("apply", "tfplan").Succeeds()
	w.Apply().Does()
	for name := range fixture.LaunchedBuild(w, "app").Files() {
		if strings.Contains(name, "tfstate") || strings.Contains(name, "tfvars") || strings.Contains(name, "tfplan") {
			t.Errorf("uploaded %s", name)
		}
	}
}

func TestAPlanReadsEachTemplateTwice(t *testing.T) {
	w := fixture.OnCloud(t).Config(`
resource "e2b_template" "many" {
  count         = 100
  name          = "t${count.index}"
  from_template = "base"
}`)
	w.TryApply().Succeeds()
	w.Sim.ResetRequests()
	w.Settled()
	tftest.Equal(t, "requests", len(w.Sim.Requests()), 200)
}

func TestBadTemplates(t *testing.T) {
	named := func(name string) string {
		return strings.Replace(fixture.Template(fixture.Debian), `name = "app"`, "name = "+name, 1)
	}
	fixture.CheckRefusals(t, map[string]fixture.BadInput{
		"name with capitals": fixture.Bad(named(`"Burn Analyst"`), "Invalid template name", `"burn-analyst"`),
		"name with a tag":    fixture.Bad(named(`"app:v1"`), "without a team or a tag"),
		"no source":          fixture.Bad(fixture.Template(""), "Missing source", "from_image"),
		"two sources":        fixture.Bad(fixture.Template(fixture.Debian+`from_template = "base"`), "More than one source"),
		"empty source":       fixture.Bad(fixture.Template(`from_image = ""`), "must not be empty"),
		"three CPUs":         fixture.Bad(fixture.Template(fixture.Debian+"cpu_count = 3"), "cpu_count must be 1 or an even number"),
		"memory in GiB":      fixture.Bad(fixture.Template(fixture.Debian+"memory_mb = 2"), "memory_mb is in MiB"),
		"commit as a tag":    fixture.Bad(fixture.Template(fixture.Debian+`tags = ["0123456789abcdef0123456789abcdef"]`), "build ID"),
		"reserved tag":       fixture.Bad(fixture.Template(fixture.Debian+`tags = ["tf-creating"]`), "keeps this tag for itself"),
		"keep nothing":       fixture.Bad(fixture.Template(fixture.Debian+"keep_builds = 0"), "keep_builds"),
		"two kinds":          fixture.Bad(fixture.Template(fixture.Debian+"step {\nrun = \"a\"\nworkdir = \"/\"\n}"), "A step does one thing"),
		"misspelt step":      fixture.Bad(fixture.Template(fixture.Debian+`step { rnu = "a" }`), "rnu"),
		"half a credential":  fixture.Bad(fixture.Template(fixture.Debian+`registry_auth { username = "u" }`), "username with password_wo"),
		"missing Dockerfile": fixture.Bad(fixture.Template(`dockerfile = "absent/Dockerfile"`), "absent"),
		"a required secret":  fixture.Bad(fixture.Template(`dockerfile_content = "FROM c\n\nRUN --mount=type=secret,id=a,required true"`), ":3", "secret"),
	})
}

func TestASizeAboveThePlanNamesItsAttribute(t *testing.T) {
	w := fixture.OnCloud(t)
	w.Config(fixture.Template(fixture.Debian+"cpu_count = 16")).TryApply().Fails("at: cpu_count = 16", "higher than 8")
	w.Config(fixture.Template(fixture.Debian+"memory_mb = 16384")).TryApply().Fails("at: memory_mb = 16384", "higher than 8192")
	tftest.Equal(t, "templates", len(w.Sim.Templates()), 0)
}
