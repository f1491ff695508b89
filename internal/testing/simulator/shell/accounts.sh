# E2B installs useradd and usermod in every image, and needs them on PATH. The simulator
# installs nothing, so in an image without them, such as Alpine, it edits the account files.

image_has() { PATH=/usr/sbin:/usr/bin:/sbin:/bin type -P "$1" >/dev/null; }

ensure_account() {
	if id -u "$1" >/dev/null 2>&1; then
		return
	elif image_has useradd; then
		useradd -m -s /bin/bash "$1"
		return
	elif [[ ! $1 =~ ^[a-zA-Z_][a-zA-Z0-9_.-]*$ ]] || grep -q "^$1:" /etc/group; then
		echo "useradd: invalid user name '$1', or a group has it" >&2
		return 1
	fi
	local id=1000
	while grep -q "^[^:]*:[^:]*:$id:" /etc/passwd /etc/group; do id=$((id + 1)); done
	echo "$1:x:$id:$id::/home/$1:/bin/bash" >>/etc/passwd &&
		echo "$1:x:$id:" >>/etc/group &&
		echo "$1:!::0:99999:7:::" >>/etc/shadow &&
		mkdir -p "/home/$1" && chown "$id:$id" "/home/$1"
}

grant_sudo() {
	local group=wheel rule="$1 ALL=(ALL:ALL) NOPASSWD: ALL"
	if grep -q '^sudo:' /etc/group; then group=sudo; fi
	if image_has usermod; then
		usermod -aG "$group" "$1" && passwd -d "$1"
	elif ! grep -Eq "^$group:.*[:,]$1(,|\$)" /etc/group; then
		sed -i "/^$group:/{s/\$/,$1/;s/:,/:/;}" /etc/group
	fi || return
	grep -qsxF "$rule" /etc/sudoers || echo "$rule" >>/etc/sudoers
}
