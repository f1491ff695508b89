# Stages. Their files can be read only from a sandbox, after the end of E2B's build has changed some.

readonly kept=$state/kept

# These may be large, so they are moved away.
readonly moved_paths=(/code /home/user /usr/local)
# E2B needs these, so they are copied.
readonly copied_paths=(/etc/{passwd,shadow,group,gshadow,subuid,subgid}{,-} /etc/sudoers)

keep_stage() {
	local path
	mkdir -p "$kept"/{etc,home,usr}
	for path in "${moved_paths[@]}"; do
		! exists "$path" || mv "$path" "$kept$path"
	done
	for path in "${copied_paths[@]}"; do
		! exists "$path" || cp -a "$path" "$kept$path"
	done
	# E2B makes the other two again, but keeps some files of its own here.
	mkdir /usr/local
	for path in /usr/local/{bin,etc,sbin,share}; do
		! exists "$kept$path" || cp -a "$kept$path" "$path"
	done
	rm -rf "$caches"
	complete_default_account
}

restore_stage() {
	local path
	[[ -d $kept ]] || return 0
	for path in "${moved_paths[@]}" "${copied_paths[@]}"; do
		rm -rf "$path"
		! exists "$kept$path" || mv "$kept$path" "$path"
	done
	rm -rf /tmp/*
	merge_directory "$private/tmp" /tmp
	# The running system has its own files in /run, and they stay.
	for path in "$private"/run/*; do
		exists "/run/${path##*/}" || mv "$path" /run/
	done
	rm -rf "$kept"
}
