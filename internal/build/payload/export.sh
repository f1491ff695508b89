# Functions that pack the part of a stage that a COPY can reach: its matches, and the directories and
# links on the way to them. The provider applies Docker's exact rules to the result.
#
# They need bash and BusyBox's tools. A path is absolute, and the root is the empty path.

set -eu
# Unsetting GLOBIGNORE switches dotglob off, so it comes first.
unset GLOBIGNORE POSIXLY_CORRECT TAR_OPTIONS
shopt -s dotglob nullglob
shopt -u failglob nocasematch
export LC_ALL=C PATH=/usr/sbin:/usr/bin:/sbin:/bin

# The paths to pack without what is below them, and those to pack with it.
alone=(.)
whole=()

# leave_out PATH... names what is never packed.
leave_out() {
  left_out=("$@")
}

is_left_out() {
  local other
  for other in "${left_out[@]}"; do
    if [[ $1/ == "$other"/* ]]; then return 0; fi
  done
  return 1
}

# take PATH packs a path with all that is below it.
take() {
  local other child
  if is_left_out "$1"; then return; fi
  for other in "${left_out[@]}"; do
    if [[ $other == "$1"/* && -d $1/ && ! -L $1 ]]; then
      alone+=(".$1")
      for child in "$1"/*; do take "$child"; done
      return
    fi
  done
  whole+=(".$1")
}

# resolve PATH sets "resolved" to the path without links, and fails if there is no such file.
resolve() {
  local rest=$1/ name next target hops=0
  resolved=
  while [[ -n $rest ]]; do
    name=${rest%%/*}
    rest=${rest#*/}
    next=$resolved/$name
    if [[ -z $name || $name == . ]]; then
      continue
    elif [[ $name == .. ]]; then
      resolved=${resolved%/*}
    elif is_left_out "$next" || [[ ! -e $next && ! -L $next ]]; then
      return 1
    elif [[ -L $next ]]; then
      alone+=(".$next")
      if ((++hops > 40)); then return 1; fi
      # The dot keeps the newlines that a target may end in.
      target=$(readlink "$next" && echo .) || exit
      rest=${target%$'\n.'}/$rest
      if [[ $target == /* ]]; then resolved=; fi
    else
      if [[ -d $next ]]; then alone+=(".$next"); fi
      resolved=$next
    fi
  done
}

# visit PATH [follow SUFFIX | match PATTERN]... walks from a path, and takes what it ends at.
visit() {
  local here=$1 child
  if (($# == 1)); then
    take "$here"
  elif [[ $2 == follow ]]; then
    if resolve "$here$3"; then visit "$resolved" "${@:4}"; fi
  elif [[ -d $here/ && ! -L $here ]]; then
    alone+=(".$here")
    for child in "$here"/*; do
      # shellcheck disable=SC2053 # The right side is a pattern.
      if [[ ${child##*/} == $3 ]] && ! is_left_out "$child"; then visit "$child" "${@:4}"; fi
    done
  elif [[ -n $here ]]; then
    # A file stays, since Docker copies a source that is one whatever --parents keeps.
    take "$here"
  fi
}

# write_archives OPTION PATH... prints archives of the paths. Names are arguments, since BusyBox's tar
# reads no list with a newline in a name, and they go in batches that fit on a command line.
write_archives() {
  local option=$1 name batch=() length=0
  shift
  for name; do
    batch+=("$name")
    if (((length += ${#name} + 16) > 100000)); then
      run_tar "$option" "${batch[@]}"
      batch=() length=0
    fi
  done
  if ((length > 0)); then run_tar "$option" "${batch[@]}"; fi
}

run_tar() {
  if [[ $(tar --version 2>&1) == *'GNU tar'* ]]; then
    # GNU tar reads escapes in names, and exits with 1 if a service writes to a file meanwhile.
    # Exact times would add a header to every file.
    tar -c -f - --no-unquote --xattrs --xattrs-include=security.capability --pax-option='delete=[acm]time' "$@" || (($? == 1))
  else
    tar -c -f - "$@"
  fi
}

# pack FILE writes the archives to a file, and prints its size and digest.
pack() {
  local size digest
  cd /
  mkdir -p "${1%/*}"
  {
    write_archives --no-recursion "${alone[@]}"
    write_archives --numeric-owner ${whole[@]+"${whole[@]}"}
  } >"$1"
  size=$(stat -c %s "$1")
  digest=$(sha256sum <"$1")
  echo "exported $size ${digest%% *}"
}
