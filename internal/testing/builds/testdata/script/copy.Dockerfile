FROM REGISTRY/debian:12 AS files
RUN mkdir -p /out/shared/deep /out/many && cd /out && echo new > shared/deep/file && echo new > link && chmod 2750 shared \
 && touch tool && chmod 6755 tool && ln tool same && (cd many && seq 1200 | xargs touch)
# The end of E2B's build needs an account for this group.
RUN echo 'user:x:1500:' >> /etc/group

FROM REGISTRY/debian:12
SHELL ["/bin/bash", "-euxc"]
RUN mkdir -p /app/shared/deep /app/many /target; chmod 700 /app; echo old | tee /app/shared/deep/file /app/shared/other; \
    ln -s /target /app/link; ln -s ../missing/place /opt/dangling

# Directories merge, a file replaces a link below the destination, and --chown keeps setuid and setgid.
COPY --from=files --chown=7:8 /out /app
RUN cd /app; test "$(stat -c '%a %u:%g' . shared tool | xargs)" = '700 0:0 2750 7:8 6755 7:8'; \
    test "$(cat shared/deep/file shared/other link | xargs)" = 'new old new'; \
    test tool -ef same; test "$(ls many | wc -l)" = 1200; test -z "$(ls /target)"

# A link in the destination is followed even where its target is missing.
COPY --from=files /out/link /opt/dangling/
# An octal mode is also that of new parents.
COPY --from=files --chmod=750 /out/link /new/parent/file
COPY --from=files /out/*.none /never/
COPY --from=files /out/shared /tmp/shared
RUN test -f /missing/place/link; test "$(stat -c %a /new /new/parent | xargs)" = '750 750'; test ! -e /never; \
    test "$(ls -A /tmp) $(cat /tmp/shared/deep/file)" = 'shared new'

# The end of E2B's build needs a group for this account.
RUN echo 'user:x:1500:100::/home/user:/bin/bash' >> /etc/passwd; echo 'user:!:::::::' >> /etc/shadow
