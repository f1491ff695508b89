# RUN --mount. The step has a mount namespace of its own, so no other process sees these mounts.

readonly caches=$state/caches
readonly kept_tmp=$state/tmp # stands in for /tmp in E2B's own RUN steps, since a reboot empties that

# What remove_mounts must undo, last first: pairs of an operation and a path.
undo=()
read_only_targets=()

# add_mount TYPE TARGET ACCESS KEY CACHE OWNER MODE. KEY names a payload. The last three describe a cache.
add_mount() {
	local type=$1 target=$2 access=$3 key=$4 source=''
	[[ $target == /* ]] || target=$PWD/$target
	resolve_path "$target"
	target=$resolved
	[[ $target != / ]] || fail "cannot mount over /: set a WORKDIR, or give the mount another target"

	case $type in
	bind)
		# The files are the step's own copy, so whatever is written to them is discarded.
		unpack_payload "$key"
		local files=("$unpacked"/file/*)
		source=${files[0]:-$unpacked/tree}
		;;
	kept-tmp) source=$kept_tmp ;;
	cache)
		source=$caches/$5
		[[ -d $source ]] || create_cache "$source" "$key" "$6" "$7"
		;;
	esac

	make_mount_point "$target" "$source"
	if [[ $source ]]; then
		mount -n -o bind "$source" "$target"
	else
		mount -n -t tmpfs tmpfs "$target"
	fi
	undo=(unmount "$target" "${undo[@]}")
	[[ $access == rw ]] || read_only_targets+=("$target")
}

# create_cache DIRECTORY KEY OWNER MODE
create_cache() {
	mkdir -p "$caches"
	if [[ $2 ]]; then
		unpack_payload "$2"
		[[ -d $unpacked/tree ]] || fail "the source of a cache mount must be a directory"
		mv "$unpacked/tree" "$1"
	else
		mkdir "$1"
		chown "$3" "$1"
		chmod "$4" "$1"
	fi
}

# make_mount_point TARGET SOURCE makes a directory, or an empty file if SOURCE is a file.
make_mount_point() {
	local directory=$1 path
	[[ ! -f $2 ]] || directory=${1%/*}
	make_directories "$directory"
	for path in "${created[@]}"; do
		undo=(remove-directory "$path" "${undo[@]}")
	done
	[[ ! -f $2 || ! -d $1 ]] || fail "cannot mount a file over the directory $1"
	if ! exists "$1"; then
		: >"$1"
		undo=(remove-file "$1" "${undo[@]}")
	fi
}

# protect_mounts comes after all mounts are made, since one may need a mount point inside another.
protect_mounts() {
	local target
	for target in "${read_only_targets[@]}"; do
		mount -n -o remount,bind,ro "$target"
	done
}

# remove_mounts also removes the mount points that were made, unless the command has put something there.
remove_mounts() {
	cd /
	set -- "${undo[@]}"
	while (($#)); do
		case $1 in
		unmount) umount -n -l "$2" ;;
		remove-directory) rmdir "$2" ;;
		remove-file) [[ -s $2 ]] || rm -f "$2" ;;
		esac 2>/dev/null || true
		shift 2
	done
}
