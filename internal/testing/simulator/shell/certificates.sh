# The last thing that a build does, after the ready command.
if command -v dpkg >/dev/null; then dpkg --configure -a || exit; fi
if command -v update-ca-certificates >/dev/null; then update-ca-certificates || exit; fi
mkdir -p /usr/local/share/e2b || exit
if [ -d /etc/ssl/certs ]; then
	tar -C /etc/ssl/certs -cf /usr/local/share/e2b/ssl-certs.tar .
else
	: >/usr/local/share/e2b/ssl-certs.tar
fi
