# Accounts. Like Docker, these functions read /etc/passwd and /etc/group and nothing else.

is_number() {
	[[ $1 =~ ^[0-9]+$ ]]
}

# find_entry FILE NAME_OR_ID sets $entry to the fields of the first line that matches.
find_entry() {
	local field=0 wanted=$2
	if is_number "$wanted"; then
		field=2 wanted=$((10#$wanted))
	fi
	if [[ -f $1 ]]; then
		while IFS=: read -r -a entry || ((${#entry[@]})); do
			[[ ${entry[field]} != "$wanted" ]] || return 0
		done <"$1"
	fi
	return 1
}

# look_up_user USER[:GROUP] sets $uid, $gid, $home, $account (empty if there is none) and $groups
# (the IDs of all the groups, with commas) as Docker does for RUN.
look_up_user() {
	local user=${1%%:*} group='' id members
	[[ $1 != *:* ]] || group=${1#*:}
	user=${user:-0} account='' gid=0 home=/

	if find_entry /etc/passwd "$user"; then
		account=${entry[0]} uid=${entry[2]} gid=${entry[3]}
		# Of several accounts with one ID, the first gives the home.
		find_entry /etc/passwd "$uid"
		home=${entry[5]:-/}
	elif is_number "$user"; then
		uid=$((10#$user))
	else
		fail "unable to find user $user: no matching entries in passwd file"
	fi

	if is_number "$group"; then
		gid=$((10#$group))
	elif [[ $group ]]; then
		find_entry /etc/group "$group" || fail "unable to find group $group: no matching entries in group file"
		gid=${entry[2]}
	fi

	groups=$gid
	[[ $account && -z $group && -f /etc/group ]] || return 0
	while IFS=: read -r _ _ id members || [[ $id ]]; do
		if [[ ,$members, == *,"$account",* && ,$groups, != *,"$id",* ]]; then
			groups+=,$id
		fi
	done </etc/group
}

# look_up_owner USER[:GROUP] sets $owner to UID:GID as Docker does for --chown and WORKDIR. There, a
# number alone is also the group, and an unknown name is no error. An empty argument gives an empty owner.
look_up_owner() {
	local user=${1%%:*} group='' uid=0 gid=0
	owner=
	[[ $1 ]] || return 0
	[[ $1 != *:* ]] || group=${1#*:}

	if is_number "$user"; then
		uid=$((10#$user)) gid=$((10#$user))
	elif find_entry /etc/passwd "$user"; then
		uid=${entry[2]} gid=${entry[3]}
	fi
	if is_number "$group"; then
		gid=$((10#$group))
	elif [[ $group ]] && find_entry /etc/group "$group"; then
		gid=${entry[2]}
	fi
	owner=$uid:$gid
}

has_gnu_chroot() {
	chroot --userspec=+0:+0 --groups=+0 --skip-chdir / true 2>/dev/null
}

# choose_user_switch sets $switch_user to the words that, put before arguments for env, run env as the
# user whom look_up_user found.
choose_user_switch() {
	local env
	env=$(type -P env)
	if has_gnu_chroot; then
		switch_user=(chroot --userspec="+$uid:+$gid" --groups="+${groups//,/,+}" --skip-chdir / "$env")
	elif [[ $groups == "$gid" ]]; then
		switch_user=(unshare --setgid "$gid" --setuid "$uid" "$env")
	else
		# unshare drops supplementary groups. su sets them, and a user who has some has an account.
		switch_user=(su -s "$env" -- "$account")
	fi
}

# edit_file FILE SED_ARGUMENTS... edits a file, if it exists, and keeps its owner and mode.
edit_file() {
	[[ -f $1 ]] || return 0
	sed "${@:2}" "$1" >"$work/edited"
	cat "$work/edited" >"$1"
}

# append_line FILE LINE adds to a file, if it exists.
append_line() {
	[[ -f $1 ]] || return 0
	[[ -z $(tail -c 1 "$1") ]] || echo >>"$1"
	printf '%s\n' "$2" >>"$1"
}

# remove_default_account frees the name "user" and its ID, unless the account came with the image.
# E2B adds it last, and adds it again at the end of the build.
remove_default_account() {
	local file
	[[ $(tail -n 1 /etc/passwd) == user:* ]] || return 0
	for file in /etc/{passwd,shadow,group,gshadow,subuid,subgid}; do
		edit_file "$file" -e '/^user:/d'
	done
	for file in /etc/{group,gshadow}; do
		edit_file "$file" -e 's/:user$/:/' -e 's/,user$//' -e 's/\([:,]\)user,/\1/'
	done
	edit_file /etc/sudoers -e '/^user ALL=(ALL:ALL) NOPASSWD: ALL$/d'
	rm -f /var/mail/user /var/spool/mail/user

	# A new home has only hidden files. Any others are the image's.
	local visible=(/home/user/[!.]*)
	((${#visible[@]})) || rm -rf /home/user
}

# complete_default_account adds the account or the group "user" if the Dockerfile made only the other.
# The end of E2B's build needs both or neither.
complete_default_account() {
	local id=1000
	if find_entry /etc/passwd user; then
		id=${entry[3]}
		if ! find_entry /etc/group user; then
			append_line /etc/group "user:x:$id:"
			append_line /etc/gshadow 'user:!::'
		fi
	elif find_entry /etc/group user; then
		local group=${entry[2]}
		while find_entry /etc/passwd "$id"; do ((++id)); done
		append_line /etc/passwd "user:x:$id:$group::/home/user:/bin/bash"
		append_line /etc/shadow 'user:!:::::::'
	fi
}

# add_alias NAME adds another name for the user whom look_up_user found, since E2B knows users only by name.
add_alias() {
	local id file
	! find_entry /etc/passwd "$1" || fail "the account name $1 is needed for the last USER; give your account another name"
	append_line /etc/passwd "$1:x:$uid:$gid::$home:/bin/bash"
	append_line /etc/shadow "$1:!:::::::"
	for id in ${groups//,/ }; do
		[[ $id == "$gid" ]] || edit_file /etc/group -e "/^[^:]*:[^:]*:$id:./s/\$/,$1/"
	done
}
