//go:build unix

package recipe_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/e2b-tf/terraform-provider-e2b/internal/build/recipe"
)

func warningSummaries(t *testing.T, spec recipe.Spec) (summaries lines) {
	t.Helper()
	for _, warning := range compile(t, spec).Warnings {
		summaries = append(summaries, warning.Summary)
	}
	return summaries
}

func TestWarningsOfWhatSandboxesCannotUse(t *testing.T) {
	const (
		exists, taken = `The account "user" exists already`, "This user or group ID may be taken"
		tools         = "Sandboxes cannot reach what is under /root"
		workdir       = "The working directory is under /root"
	)
	for _, test := range []struct {
		want         lines
		instructions lines
	}{
		{lines{tools}, lines{
			"ENV PATH=/root/.cargo/bin:$PATH",
			"ENV HOME=/root",
			"ENV NVM_DIR=/root/.nvm\nUSER app",
			"RUN curl -fsSL https://bun.sh/install | bash",
			"RUN pip install --user black",
			"RUN ln -sf /root/.bun/bin/bun /usr/local/bin/bun",
		}},
		{lines{workdir}, lines{"WORKDIR /root", "WORKDIR /root\nWORKDIR app\nUSER 2000"}},
		{lines{exists}, lines{"RUN useradd -m user || true", "RUN useradd user 2>/dev/null || :", "RUN id app || useradd user"}},
		{lines{taken}, lines{"RUN useradd -u 1000 app || true", "RUN (groupadd -g 1000 app || true)", "RUN id app || useradd -u 1000 app"}},
		{lines{"Undefined variable", "USER is empty, which means root"}, lines{"USER ${NB_UID}"}},
		{nil, lines{
			"ENV PATH=/root/.cargo/bin:$PATH\nWORKDIR /root\nUSER root",
			"ENV HOME=/root\nRUN a\nENV HOME=/home/user",
			"ENV PATH=/rootfs/bin:$PATH PIP_CACHE_DIR=/root/.cache\nWORKDIR /root\nWORKDIR /app",
			"ENV PATH=/root/.local/bin:$PATH\nRUN chmod 755 /root",
			"USER user\nRUN curl -fsSL https://bun.sh/install | bash",
			"ENV BUN_INSTALL=/opt/bun\nRUN curl -fsSL https://bun.sh/install | bash",
			"RUN curl -LsSf https://astral.sh/uv/install.sh | sh && mv /root/.local/bin/uv /usr/bin/",
			"RUN playwright install-deps && rm -rf /root/.cache",
			"RUN id -u user >/dev/null 2>&1 || useradd -m -u 1000 user",
			"RUN id user || (groupadd user && useradd -g user user)",
			"RUN if ! getent passwd user; then\\\n useradd user; fi",
			"RUN getent group 1000 || groupadd -g 1000 app",
			"RUN userdel -r user\nRUN useradd -u 1000 app",
			"ARG NAME=app\nUSER $NAME",
			`CMD ["/bin/bash"]`,
		}},
	} {
		for _, instructions := range test.instructions {
			same(t, instructions, test.want, warningSummaries(t, recipe.Spec{DockerfileContent: from + instructions}))
		}
	}
}

func TestWarningsOfStartCommands(t *testing.T) {
	const script, interpreter = "/root/.jupyter/start-up.sh", "The code interpreter will not start"
	const image = "e2bdev/code-interpreter"
	for _, test := range []struct {
		spec recipe.Spec
		want lines
	}{
		{recipe.Spec{FromImage: image}, lines{interpreter}},
		{recipe.Spec{DockerfileContent: "FROM mirror.test:5000/hub/" + image + ":latest\nCMD bash"}, lines{interpreter}},
		{recipe.Spec{FromImage: image, StartCmd: new(script)}, lines{interpreter}},
		{recipe.Spec{FromImage: image, StartCmd: new("sudo " + script)}, nil},
		{recipe.Spec{FromImage: image, StartCmd: new(recipe.Unknown)}, nil},
		{recipe.Spec{DockerfileContent: "FROM " + image + "\nUSER root", StartCmd: new(script)}, nil},
		{recipe.Spec{FromImage: image + "-docs"}, nil},
		{recipe.Spec{FromImage: "a", StartCmd: new("bash /root/start.sh")}, lines{"The start command is under /root"}},
		{recipe.Spec{FromImage: "a", StartCmd: new("serve /srv/root/")}, nil},
		{recipe.Spec{FromTemplate: "a", ReadyCmd: new("true")}, lines{"The base template's start command is dropped"}},
		{recipe.Spec{FromTemplate: "a", ReadyCmd: new("true"), StartCmd: new("serve")}, nil},
		{recipe.Spec{FromImage: "a", ReadyCmd: new("true")}, nil},
	} {
		same(t, fmt.Sprintf("%+v", test.spec), test.want, warningSummaries(t, test.spec))
	}
	if detail := compile(t, recipe.Spec{FromImage: image}).Warnings[0].Detail; !strings.Contains(detail, `start_cmd = "sudo `+script+`"`) {
		t.Errorf("the warning does not give the line to add: %s", detail)
	}
}

func TestWarningOfARefusedBase(t *testing.T) {
	for image, refused := range map[string]bool{
		"amazonlinux:2023": true, "public.ecr.aws/amazonlinux/amazonlinux": true, "oraclelinux:9-slim": true, "busybox": true,
		"registry.access.redhat.com/ubi9/python-312": true, "redhat/ubi8-minimal": true, "gcr.io/distroless/static-debian12:nonroot": true,
		"rockylinux:9": false, "acme/ubiquity": false, "acme/distroless-tools": false, "debian:12": false,
	} {
		same(t, image, refused, len(warningSummaries(t, recipe.Spec{FromImage: image})) == 1)
	}
}

func TestABareShellStartsNothing(t *testing.T) {
	for instructions, want := range map[string]bool{
		`CMD ["/bin/bash"]`: true, "CMD bash -l": true, "ENV PATH=/a\nENTRYPOINT [\"sh\"]": true, `CMD ["python3"]`: true,
		`CMD ["bash", "start.sh"]`: false, "CMD bash -c serve": false, "CMD serve; bash": false, `CMD ["node", "."]`: false,
		"ENTRYPOINT [\"/entry.sh\"]\nCMD [\"bash\"]": false, `CMD ["/app/node"]`: false,
	} {
		same(t, instructions, want, compile(t, recipe.Spec{DockerfileContent: from + instructions}).StartsNothing())
	}
}
