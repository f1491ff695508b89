# The commands.

# remove_uploads removes what E2B's COPY steps leave in /tmp.
remove_uploads() {
	local payload key
	for payload in "$payloads"/*.tar; do
		key=${payload##*/}
		rm -rf "/tmp/$key" "/tmp/${key%.tar}"
	done
}

# isolate UNSHARE_OPTIONS COMMAND... starts this script again, in namespaces of its own.
isolate() {
	local unshare
	unshare=$(type -P unshare) || fail "the build needs util-linux's unshare, which is missing"
	remove_uploads
	PATH=$inherited_path exec "$unshare" "$1" /bin/bash -p "$script" isolated "${@:2}"
}

run_isolated() {
	trap finish_instruction EXIT
	disable_guard
	if [[ -d $private ]]; then
		mount -n -o bind "$private/tmp" /tmp
		mount -n -o bind "$private/run" /run
	fi
	case $1 in
	run) run_as_docker "${@:2}" ;;
	run-offline) start_loopback && run_as_docker "${@:2}" ;;
	run-login) run_as_e2b "${@:2}" ;;
	copy) copy_payload "${@:2}" ;;
	workdir) make_workdir "${@:2}" ;;
	esac
}

finish_instruction() {
	remove_mounts
	enable_guard
	rm -rf "$work" "$payloads"
}

main() {
	mkdir -p "$work"
	case $1 in
	set-up-docker-mode) set_up_docker_mode ;;
	set-up-e2b-mode) set_up_e2b_mode ;;
	free-default-account) remove_default_account ;;
	run | run-login | copy | workdir) isolate -m "$@" ;;
	run-offline) isolate -mn "$@" ;;
	isolated) run_isolated "${@:2}" ;;
	prepare-defaults) prepare_defaults "${@:2}" ;;
	export-env) export_env "${@:2}" ;;
	keep-stage) keep_stage ;;
	restore-stage) restore_stage ;;
	remove) remove_script ;;
	*) fail "unknown command $1" ;;
	esac
}

main "$@"
