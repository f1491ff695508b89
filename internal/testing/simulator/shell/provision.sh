# What E2B's provisioning changes that a step can notice, apart from its packages.
mkdir -p /etc/profile.d /root &&
	rm -f /etc/hostname /etc/hosts /etc/resolv.conf /etc/machine-id &&
	echo e2b.local >/etc/hostname &&
	printf '127.0.0.1\tlocalhost\n::1\tlocalhost\n127.0.1.1\te2b.local\n' >/etc/hosts &&
	: >/etc/resolv.conf &&
	echo 'export SHELL=/bin/bash' >/etc/profile.d/shell.sh &&
	printf '%s\n' "export PS1='\\w \$ '" | tee -a /etc/profile.d/prompt.sh /etc/profile /root/.bashrc >/dev/null &&
	printf 'if [ -f ~/%s ]; then . ~/%s; fi\n' .bashrc .bashrc .profile .profile >>/etc/profile
