# Moves the unpacked $from to $to, which may be relative to $workdir, with $owner and $mode.
set -o pipefail
cd "$workdir" || exit
[[ $to == /* ]] || to=$PWD/$to
if [[ ! -e $from && ! -L $from ]]; then
	echo "Error: source path does not exist: $from" >&2
	exit 1
fi

# As on E2B, a failure of either is ignored.
chown -hR "$owner" "$from"
[[ -z $mode || -L $from ]] || chmod -R "$mode" "$from"

if [[ -d $from && ! -L $from ]]; then
	# As on E2B, this needs GNU tar.
	mkdir -p "$to"
	tar -C "$from" -cf - . | tar -C "$to" -xf - --keep-directory-symlink --no-overwrite-dir && rm -rf "$from"
else
	mkdir -p "${to%/*}/"
	mv "$from" "$to"
fi
