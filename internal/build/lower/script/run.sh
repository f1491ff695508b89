# RUN.

# read_run_options [OPTION...] -- COMMAND... sets a variable for each option, and $command.
read_run_options() {
	run_user='' run_workdir='' run_script='' run_env=() run_mounts=()
	while [[ $1 != -- ]]; do
		case $1 in
		--user) run_user=$2 && shift 2 ;;
		--workdir) run_workdir=$2 && shift 2 ;;
		--script) run_script=$2 && shift 2 ;;
		--env) run_env+=("$2") && shift 2 ;;
		--mount) run_mounts+=("${@:2:7}") && shift 8 ;;
		*) fail "unknown option $1" ;;
		esac
	done
	command=("${@:2}")
}

add_run_mounts() {
	set -- "${run_mounts[@]}"
	while (($#)); do
		add_mount "${@:1:7}"
		shift 7
	done
}

# run_as_docker runs a command with the given environment alone, in a process namespace that ends with it.
run_as_docker() {
	read_run_options "$@"
	look_up_user "$run_user"
	choose_user_switch

	resolve_path "$run_workdir"
	make_directories "$resolved" "$uid:$gid"
	add_run_mounts
	resolve_path "$run_workdir"
	make_directories "$resolved" # A mount may have hidden it.
	protect_mounts
	cd "$resolved"

	# The command can neither find nor damage this script's files.
	mount -n -t tmpfs -o mode=755 tmpfs "$state"
	undo=(unmount "$state" "${undo[@]}")

	if [[ $run_script ]]; then
		printf %s "$run_script" >"$state/heredoc"
		chmod 755 "$state/heredoc"
		command+=("$state/heredoc")
	fi
	# env would take such a program for a variable. Without options, unshare only starts it.
	[[ ${command[0]} != *=* ]] || command=("$(type -P unshare)" -- "${command[@]}")

	share_output
	unshare --pid --fork --mount-proc -- \
		"${switch_user[@]}" -i -- "HOME=$home" "${run_env[@]}" "${command[@]}" </dev/null
}

# share_output lets the user open /dev/stdout and /dev/stderr, as Docker does.
share_output() {
	local pipe
	for pipe in /proc/$$/fd/{1,2}; do
		[[ ! -p $pipe ]] || chown "$uid" "$pipe" 2>/dev/null || true
	done
}

# run_as_e2b runs a command as E2B's own RUN step would, but with mounts.
run_as_e2b() {
	local variable inherited=()
	read_run_options "$@"
	look_up_user "$run_user"
	choose_user_switch

	# Where no working directory is set, E2B starts in the user's home, and it started this script as root.
	if [[ $run_workdir == '~' && $PWD -ef $HOME ]]; then
		cd "$home"
	fi
	local directory=$PWD
	add_run_mounts
	protect_mounts
	cd "$directory" # A mount may cover it.

	while IFS= read -r -d '' variable; do
		inherited+=("$variable")
	done </proc/$$/environ
	share_output
	"${switch_user[@]}" -i -- "${inherited[@]}" "PATH=$inherited_path" "PWD=$PWD" \
		"HOME=$home" "USER=$account" "LOGNAME=$account" "${command[@]}" </dev/null
}

# start_loopback gives a step without a network the one interface that it has in Docker.
start_loopback() {
	{ ip link set lo up || ifconfig lo up; } 2>/dev/null || true
}
