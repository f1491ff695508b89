FROM REGISTRY/debian:12
SHELL ["/bin/bash", "-euxc"]

# No account "user", and no trace of the build script.
RUN test -z "$(grep -w user /etc/passwd /etc/group /etc/shadow /etc/sudoers | grep -v '#')"; test ! -e /home/user; \
    test -z "$(ls -A /var/lib/.terraform-e2b)$(ls -A /tmp)$(grep -r terraform /etc/profile /etc/profile.d)"

# /tmp and /run outlast the step, and processes do not.
RUN echo 'app:x:2000:2000::/srv/app:/bin/false' >> /etc/passwd; \
    printf 'app:x:2000:\nextra:x:2001:other,app\n' >> /etc/group; \
    echo kept > /tmp/kept; echo kept > /run/kept; sleep 600 &
RUN test "$(cat /tmp/kept /run/kept)" = $'kept\nkept'; test -z "$(grep -ls '^sleep' /proc/[0-9]*/comm)"

# Profiles and tools of the Dockerfile's own do not disturb later steps.
RUN printf 'echo banner; echo noise >&2; umask 077; cd /\n' | tee /etc/profile.d/00-banner.sh /root/.bashrc; \
    sed -i '1i echo first' /etc/profile; \
    for tool in tar mount unshare; do printf '#!/bin/sh\nexit 9\n' > /usr/local/bin/$tool; chmod +x /usr/local/bin/$tool; done
COPY <<EOF /opt/a=b
#!/bin/sh
exit 0
EOF
RUN chmod +x /opt/a=b; test "$(umask)" = 0022
RUN ["/opt/a=b"]

USER app
RUN test "$(id -u) $(id -G) $HOME" = '2000 2000 2001 /srv/app'; echo writable > /dev/stderr
USER 2000
RUN test "$(id -G)" = '2000 2001'
USER app:extra
RUN test "$(id -G)" = 2001
USER 3000
RUN test "$(id -u) $(id -G) $HOME" = '3000 0 /'
RUN <<EOF
#!/bin/bash -ex
test "$(id -u)" = 3000
EOF

USER root
RUN --network=none test "$(grep : /proc/net/dev | cut -d: -f1 | xargs)" = lo
# The end of E2B's own build needs the real tar.
RUN rm /usr/local/bin/tar
USER 2000
CMD test "$(id -G) $HOME $(umask)" = '2000 2001 /srv/app 0022'; echo writable > /dev/stdout
