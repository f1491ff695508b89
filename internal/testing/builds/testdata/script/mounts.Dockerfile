FROM REGISTRY/debian:12 AS files
RUN mkdir -p /out/sub && echo one > /out/sub/one

FROM REGISTRY/debian:12
SHELL ["/bin/bash", "-euxc"]
WORKDIR /app

# A bind mount is read-only, but a cache inside it is not.
RUN --mount=type=cache,target=/app/modules,id=modules --mount=from=files,source=/out,target=. \
    test "$(cat sub/one)" = one; if touch sub/two; then exit 1; fi; echo cached > modules/file
RUN --mount=from=files,source=/out,target=/tmp/a/b,rw --mount=from=files,source=/out,target=/mnt/again \
    echo changed > /tmp/a/b/sub/one; test "$(cat /mnt/again/sub/one)" = one
RUN --mount=type=cache,target=/elsewhere,id=modules,ro test "$(cat /elsewhere/file)" = cached; if touch /elsewhere/new; then exit 1; fi
RUN --mount=type=cache,target=/seeded,from=files,source=/out test "$(cat /seeded/sub/one)" = one

# A mount point's parent stays only if the command has put something there.
RUN --mount=type=tmpfs,target="/new/with space" --mount=from=files,source=/out/sub/one,target=/gone/file touch /new/kept
USER 1234
RUN --mount=type=cache,target=/own,uid=1234,gid=5,mode=0700 test "$(stat -c '%u:%g %a' /own)" = '1234:5 700'; touch /own/file
RUN test "$(ls -A /new)" = kept; test -z "$(ls -A /app)$(ls -A /tmp)$(ls -A /mnt)"; \
    for path in /elsewhere /seeded /gone /own; do test ! -e $path; done
