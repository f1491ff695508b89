# export_env. E2B starts every command of a sandbox in a login shell, which reads this file last.

readonly exports=/etc/profile.d/zzz-e2b-template-env.sh

# export_env NAME=VALUE... adds to what a base template may have exported.
export_env() {
	local variable value quote="'\\''"
	mkdir -p "${exports%/*}"
	{
		print_export_functions
		for variable; do
			value=${variable#*=}
			value=${value//\'/"$quote"}
			printf "_e2b_export %s '%s'\n" "${variable%%=*}" "$value"
		done
		echo 'unset -f _e2b_export _e2b_is_standard _e2b_export_path'
		echo 'unset _e2b_given _e2b_value _e2b_rest _e2b_directory _e2b_path'
	} >>"$exports"
	chmod 644 "$exports"
}

# What this prints is read by any POSIX shell.
print_export_functions() {
	cat <<'END'
# The template's environment. A variable that was given to the sandbox or to the command wins.

# The variables that this shell started with, before any profile changed them: each after a newline.
_e2b_given="
$({ tr '\n\000' ' \n' </proc/$$/environ || env; } 2>/dev/null)"

# _e2b_export NAME VALUE
_e2b_export() {
	case $_e2b_given in
	*"
$1="*)
		_e2b_value=${_e2b_given#*"
$1="}
		_e2b_value=${_e2b_value%%"
"*}
		;;
	*)
		if [ "$1" = PATH ]; then _e2b_export_path "$2"; else export "$1=$2"; fi
		return 0
		;;
	esac
	# E2B always sets these four, so only a value that is not its default counts as given.
	case $1 in
	HOME | USER | LOGNAME)
		case :$(tr '\n' : </etc/passwd) in *:"$_e2b_value":*) export "$1=$2" ;; esac
		;;
	PATH)
		case :$_e2b_value: in
		*:/usr/sbin:*) _e2b_is_standard "$_e2b_value" && _e2b_export_path "$2" && return 0 ;;
		esac
		export PATH="$_e2b_value" # /etc/profile may have reset it.
		;;
	esac
}

# _e2b_is_standard PATH succeeds if it has only directories that a system has by default.
_e2b_is_standard() {
	set -- "$1:"
	while [ -n "$1" ]; do
		case ${1%%:*} in
		/usr/local/sbin | /usr/local/bin | /usr/sbin | /usr/bin | /sbin | /bin) ;;
		/usr/local/games | /usr/games | /snap/bin | */rc/bin | */rc/sbin) ;;
		*) return 1 ;;
		esac
		set -- "${1#*:}"
	done
}

# _e2b_export_path PATH adds what other profiles have added, and the directories that E2B's own commands need.
_e2b_export_path() {
	_e2b_path=$1 _e2b_rest=$PATH:
	while [ -n "$_e2b_rest" ]; do
		_e2b_directory=${_e2b_rest%%:*} _e2b_rest=${_e2b_rest#*:}
		case :$_e2b_path: in
		*:"$_e2b_directory":*) ;;
		*) _e2b_is_standard "$_e2b_directory" || _e2b_path=$_e2b_path${_e2b_directory:+:$_e2b_directory} ;;
		esac
	done
	for _e2b_directory in /usr/local/sbin /usr/local/bin /usr/sbin /usr/bin /sbin /bin; do
		case :$_e2b_path: in
		*:"$_e2b_directory":*) ;;
		*) _e2b_path=${_e2b_path:+$_e2b_path:}$_e2b_directory ;;
		esac
	done
	export PATH="$_e2b_path"
}

END
}
