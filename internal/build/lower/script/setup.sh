# The first and the last steps of a build.

# E2B runs each of its commands in a login shell. This file is the first that such a shell reads, and
# replaces it with a plain one, so that no profile can print, change directory or exit.
readonly guard=/etc/profile.d/000-terraform-e2b.sh

# write_guard PATTERN guards the commands that match. A RUN's own login shell does not see the script,
# so it reads its profiles.
write_guard() {
	cat >"$state/guard.sh" <<END
case \${BASH_EXECUTION_STRING-} in
$1) [ ! -f $script ] || exec /bin/bash --noprofile --norc -p -c "\$BASH_EXECUTION_STRING" ;;
esac
END
	install_guard
}

# install_guard also follows each instruction, which may have removed the file.
install_guard() {
	mkdir -p "${guard%/*}"
	cp "$state/guard.sh" "$guard"
}

# set_up_e2b_mode leaves every command alone but the calls of this script.
set_up_e2b_mode() {
	write_guard "'/bin/bash -p $script '*"
	mkdir -p "$kept_tmp"
	chmod 1777 "$kept_tmp"
}

set_up_docker_mode() {
	check_base
	write_guard '?*'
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
	rm -rf "$guard" "$state"
}
