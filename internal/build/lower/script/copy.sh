# COPY, ADD and WORKDIR. A payload is unpacked once, and its files are then moved into place.

# make_workdir PATH USER
make_workdir() {
	owner=
	[[ $2 == root ]] || look_up_owner "$2" # By default, a directory keeps the group that a setgid parent gives it.
	resolve_path "$1"
	make_directories "$resolved" "$owner"
}

# copy_payload KEY DESTINATION OWNER DIRECTORY_MODE
copy_payload() {
	local destination=$2 directory_mode=$4 file
	[[ $destination == /* ]] || destination=$PWD/$destination
	look_up_owner "$3"
	resolve_path "$destination"
	unpack_payload "$1"
	rm "$payloads/$1.tar"
	[[ -z $owner ]] || change_owner "$unpacked" "$owner"

	local files=("$unpacked"/file/*)
	if [[ -d $unpacked/tree ]]; then
		make_directories "$resolved" "$owner" "$directory_mode"
		merge_directory "$unpacked/tree" "$resolved"
	elif ((${#files[@]} == 0)); then
		return 0 # A wildcard matched nothing.
	elif [[ $destination == */ || -d $resolved ]]; then
		make_directories "$resolved" "$owner" "$directory_mode"
		merge_directory "$unpacked/file" "$resolved"
	else
		make_directories "${resolved%/*}" "$owner" "$directory_mode"
		for file in "${files[@]}"; do
			mv -f "$file" "$resolved"
		done
	fi
}

# change_owner DIRECTORY OWNER keeps the setuid and setgid bits, which chown clears.
change_owner() {
	find "$1" -type f -perm -4000 -print0 >"$work/setuid"
	find "$1" -type f -perm -2000 -print0 >"$work/setgid"
	chown -hR "$2" "$1"
	xargs -0 -r chmod u+s <"$work/setuid"
	xargs -0 -r chmod g+s <"$work/setgid"
}

# merge_directory SOURCE TARGET moves the content of one directory into another. TARGET keeps its owner
# and mode, and the directories below it take those of the source.
merge_directory() {
	move_entries "$1" "${2%/}"
	# What is left is the directories that both sides have, and tar copies their owners and modes.
	(
		cd "$1"
		set -- ./*
		(($# == 0)) || tar -c --numeric-owner -f "$work/directories.tar" "$@"
	)
	if [[ -f $work/directories.tar ]]; then
		tar -x -p --numeric-owner -f "$work/directories.tar" -C "$2"
		rm "$work/directories.tar"
	fi
}

# move_entries SOURCE TARGET descends only into directories that both sides have, and moves the rest in batches.
move_entries() {
	local source target batch=()
	for source in "$1"/*; do
		target=$2/${source##*/}
		if is_directory "$target"; then
			is_directory "$source" || fail "cannot replace the directory $target with a file"
			move_entries "$source" "$target"
			continue
		fi
		if is_directory "$source" && exists "$target"; then
			fail "cannot copy to non-directory: $target"
		fi
		batch+=("$source")
		if ((${#batch[@]} == 500)); then
			mv -f "${batch[@]}" "$2/"
			batch=()
		fi
	done
	((${#batch[@]} == 0)) || mv -f "${batch[@]}" "$2/"
}
