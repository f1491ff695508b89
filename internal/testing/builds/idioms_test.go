package builds_test

import (
	"fmt"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/fixture"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/registry"
	"github.com/e2b-tf/terraform-provider-e2b/internal/testing/tftest"
)

// Each Dockerfile leaves /opt/seen. What it should hold is written from Docker's rules.
func TestIdiomsInBothModes(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ dockerfile, want string }{
		"a command empties var-lib": {`FROM REGISTRY/debian:12
RUN --mount=source=Dockerfile,target=/mnt/file true
RUN ln -sf bash /bin/sh && mv /var/lib/dpkg /opt && rm -rf /tmp/* /var/lib/* && mv /opt/dpkg /var/lib
RUN --mount=source=Dockerfile,target=/mnt/file head -c 4 /mnt/file > /opt/seen`,
			"FROM",
		},
		"a wildcard matches a library and its links": {`FROM REGISTRY/debian:12 AS build
WORKDIR /usr/local/lib
RUN echo code > libx.so.1 && ln -s libx.so.1 libx.so && mkdir /tmp/work && echo made > /tmp/work/made
FROM REGISTRY/debian:12
COPY --link --from=build usr/local/lib/libx.so* tmp/work tmp/work/made /opt/lib/
COPY --from=build /usr/local /usr/local
RUN echo more >> /opt/lib/libx.so && cat /opt/lib/* /usr/local/lib/libx.so > /opt/seen`,
			"code\nmore\ncode\nmade\ncode\n",
		},
		"a file from Windows copies a venv from the stage that an ARG picks": {"\ufeff" + strings.ReplaceAll(`ARG KIND=slim
FROM REGISTRY/debian:12 AS base
RUN useradd -m -u 2000 app && \
    install -o app /dev/null /opt/seen
ONBUILD ENV PATH=/opt/venv/bin:$PATH
FROM base AS Build-Slim
RUN python3 -m venv --without-pip /opt/venv
FROM build-${KIND} AS build
FROM base
COPY --from=build --chown=app /opt/venv /opt/venv
USER app
WORKDIR /home/app/src
RUN --mount=target=. --mount=from=build,source=opt/venv/bin,target=/no/such/bin \
    { ls; ls /no/such/bin/activate; python -c 'import sys; print(sys.prefix)'; } > /opt/seen
RUN test ! -e /no && touch made /opt/venv/made`, "\n", "\r\n"),
			"Dockerfile\n/no/such/bin/activate\n/opt/venv\n",
		},
		// As after "setcap cap_net_bind_service=+ep", which the base does not have.
		"a program keeps its capabilities": {`FROM REGISTRY/debian:12 AS build
RUN touch /usr/local/bin/server && python3 -c "import os; os.setxattr('/usr/local/bin/server', 'security.capability', bytes([1, 0, 0, 2, 0, 4]) + bytes(14))"
FROM REGISTRY/debian:12
COPY --from=build /usr/local/bin/server /opt/
RUN python3 -c "import os; print(os.listxattr('/opt/server'))" > /opt/seen`,
			"['security.capability']\n",
		},
	} {
		for _, mode := range []string{dockerMode, e2bMode} {
			t.Run(name+"/"+mode, func(t *testing.T) {
				r := newRig(t, debian, noReboots)
				r.Write("context/Dockerfile", strings.ReplaceAll(test.dockerfile, "REGISTRY/", r.registry.Host+"/"))
				r.Config(fixture.Template(fmt.Sprintf("compatibility = %q\ndockerfile = \"context/Dockerfile\"", mode))).TryApply().Succeeds()
				box := r.launch(r.Attr(fixture.App, "reference"), nil)
				tftest.Equal(t, "what the build wrote", box.outputAsRoot("cat /opt/seen"), test.want)
				tftest.Equal(t, "leftovers", box.leftovers(), "")
			})
		}
	}
}

// Where E2B has no package to install, the image's account is the last one, as E2B's own would be.
func TestAnImageThatRunsAsUserKeepsThatAccount(t *testing.T) {
	r := newRig(t, debian, noReboots)
	r.push("own-user:1", registry.Image{Layers: r.base.Layers, Config: v1.Config{User: "user"}, Files: []registry.File{
		{Path: "/etc/passwd", Mode: 0o644, Text: "root:x:0:0::/root:/bin/bash\nuser:x:1000:1000::/home/user:/bin/bash\n"},
		{Path: "/etc/group", Mode: 0o644, Text: "root:x:0:\nsudo:x:27:\ncrontab:x:101:\nuser:x:1000:\n"},
	}})
	box := r.applyInDockerMode("FROM REGISTRY/own-user:1\nRUN id -un > /var/tmp/seen\n")
	tftest.Equal(t, "who ran the command", box.outputAsRoot("cat /var/tmp/seen"), "user\n")
}
