#!/bin/bash
# This script gives Dockerfile instructions Docker's meaning inside E2B's builder. The provider joins
# the files of this directory into one, copies it into the build, and calls it as root, once a step.
#
# It needs only bash 4.2, util-linux's unshare, and tools that BusyBox has too.
# Names and values arrive as arguments and are never evaluated. Every path is absolute, so that no
# tool takes one for an option.

set -e -o pipefail
shopt -s dotglob nullglob

readonly state=/var/lib/.terraform-e2b
readonly script=$state/build.sh
readonly payloads=$state/payloads # where E2B's COPY steps put the archives
readonly private=$state/private   # the build's own /tmp and /run
readonly work=$state/work         # lasts for one step

# The system's tools come first, so that none that the Dockerfile installs takes their place.
readonly system_path=/usr/sbin:/usr/bin:/sbin:/bin inherited_path=$PATH
PATH=$system_path:$PATH
unset TAR_OPTIONS POSIXLY_CORRECT CDPATH
umask 022

fail() {
	printf 'error: %s\n' "$*" >&2
	exit 1
}

exists() {
	[[ -e $1 || -L $1 ]]
}

# is_directory is false for a link to a directory.
is_directory() {
	[[ -d $1 && ! -L $1 ]]
}

# resolve_path PATH sets $resolved to PATH with every link followed. Unlike realpath, it allows any
# part to be missing.
resolve_path() {
	local rest=$1/ part target links=0
	resolved=
	while [[ $rest ]]; do
		part=${rest%%/*} rest=${rest#*/}
		if [[ $part == .. ]]; then
			resolved=${resolved%/*}
		elif [[ -z $part || $part == . ]]; then
			continue
		elif [[ -L $resolved/$part ]]; then
			((++links <= 255)) || fail "too many links: $1"
			target=$(readlink "$resolved/$part" && echo .) # The dot protects newlines at the end of the name.
			rest=${target%$'\n.'}/$rest
			[[ $target != /* ]] || resolved=
		else
			resolved+=/$part
		fi
	done
	resolved=${resolved:-/}
}

# make_directories PATH [OWNER [MODE]] makes the missing parts of a resolved path, gives those to OWNER,
# and lists them in $created.
make_directories() {
	local path=$1
	created=()
	while [[ $path ]] && ! exists "$path"; do
		created=("$path" "${created[@]}")
		path=${path%/*}
	done
	[[ -d $path/ ]] || fail "cannot create the directory $1: $path is not a directory"
	((${#created[@]})) || return 0
	mkdir "${created[@]}"
	[[ -z $2 ]] || chown "$2" "${created[@]}"
	[[ -z $3 ]] || chmod "$3" "${created[@]}"
}

# unpack_payload KEY sets $unpacked to a new directory that holds the payload's "file" or "tree".
unpack_payload() {
	local options=()
	if [[ $(tar --version 2>&1) == *GNU* ]]; then
		options=(--warning=no-timestamp --xattrs --xattrs-include=security.capability)
	fi
	unpacked=$(mktemp -d "$work/XXXXXX")
	tar -x -p --numeric-owner "${options[@]}" -f "$payloads/$1.tar" -C "$unpacked"
}
