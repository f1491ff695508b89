# The first and the last steps of a build.

# E2B runs each of its commands in a login shell. The guard replaces that shell with a plain one, so
# that no profile can print, change directory or exit. It is called from the top of /etc/profile, because
# a file in /etc/profile.d might not be read first, and Fedora discards the output of those.
readonly guard=$state/guard.sh
readonly guard_call="[ ! -f $guard ] || . $guard"

# write_guard PATTERN [PATH_PREFIX] guards the commands that match.
write_guard() {
	printf '%s\n' 'case ${BASH_EXECUTION_STRING-} in' \
		"$1) PATH=$2\$PATH exec /bin/bash --noprofile --norc -p -c \"\$BASH_EXECUTION_STRING\" ;;" \
		'esac' >"$guard"
	enable_guard
}

enable_guard() {
	disable_guard
	[[ -f /etc/profile ]] || : >/etc/profile
	cat - /etc/profile <<<"$guard_call" >"$work/edited"
	cat "$work/edited" >/etc/profile
}

# disable_guard comes before each instruction, which may read or replace /etc/profile.
disable_guard() {
	edit_file /etc/profile -e "\\,^. ! -f $guard ,d"
}

# set_up_e2b_mode leaves every command alone but the calls of this script.
set_up_e2b_mode() {
	write_guard "'/bin/bash -p $script '*"
	mkdir -p "$kept_tmp"
	chmod 1777 "$kept_tmp"
}

set_up_docker_mode() {
	check_base
	write_guard '?*' "$system_path:"
	# E2B may reboot between two steps, which empties the real /tmp and /run.
	mkdir -p "$private"/{tmp,run/lock}
	chmod 1777 "$private"/{tmp,run/lock}
}

check_base() {
	local tool problem
	for tool in unshare mount umount env tar find xargs sed readlink mktemp; do
		type -P "$tool" >/dev/null || refuse_base "it has no $tool"
	done
	if ! problem=$(unshare --mount --pid --fork --mount-proc mount -n -t tmpfs tmpfs "$work" 2>&1); then
		refuse_base "it cannot make mount and process namespaces ($problem)"
	fi
	if ! has_gnu_chroot && ! { unshare --setgid 0 --setuid 0 true && type -P su; } &>/dev/null; then
		refuse_base "to change user it needs GNU chroot, or else su and util-linux's unshare 2.33 or later"
	fi
}

refuse_base() {
	fail "this base image cannot build with Docker's meaning: $1. Use a base that has util-linux and coreutils, such as Debian, Ubuntu or Fedora."
}

# prepare_defaults USER ALIAS WORKDIR makes the last USER and WORKDIR fit to be those of sandboxes.
prepare_defaults() {
	look_up_user "$1"
	resolve_path "$3"
	make_directories "$resolved" "$uid:$gid"
	complete_default_account
	[[ -z $2 ]] || add_alias "$2"
}

remove_script() {
	disable_guard
	rm -rf "$state"
}
