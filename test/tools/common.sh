# shellcheck shell=bash
# What the tools share: the project's root, errors, and a scratch directory that goes away
# however the tool ends.

set -euo pipefail
unset CDPATH

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck disable=SC2034
tools=$root/test/tools
export PG_CONFIG=${PG_CONFIG:-pg_config}

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# Prints a command's output only if it fails.
quietly() {
	local output
	output=$("$@" 2>&1) || {
		printf '%s\n' "$output" >&2
		return 1
	}
}

# report OUTCOME TEST [REASON]: prints a test's outcome and counts it for run-tests.
report() {
	printf '%-8s%s%s\n' "$1" "$2" "${3:+ ($3)}"
	echo "$1" >>"$TALLY"
}

# claim TEST: succeeds for only one of the jobs of run-tests.
claim() {
	mkdir "$TALLY.${1//\//.}" 2>/dev/null
}

# Runs a command as the owner of throwaway clusters. PostgreSQL refuses root, and the
# postgres account could reach the system's own cluster.
as_server_user() {
	if ((EUID == 0)); then
		setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@"
	else
		"$@"
	fi
}

trap_signals() {
	trap clean_up EXIT
	trap 'exit 129' HUP
	trap 'exit 130' INT
	trap 'exit 141' PIPE
	trap 'exit 143' TERM
}

# Creates $scratch. TMPDIR is passed over if a socket's path would not fit in it, if it would
# need quoting in a connection string, or if the server could not enter it.
make_scratch() {
	local parent=${TMPDIR:-/tmp}
	if [[ ! $parent =~ ^/[[:alnum:]/._-]{0,60}$ ]] || ! as_server_user test -x "$parent"; then
		parent=/tmp
	fi
	trap_signals
	scratch=$(mktemp -d "$parent/flowrules.XXXXXX")
}

# A tool redefines this to stop what lives in $scratch.
release_scratch() { :; }

clean_up() {
	trap '' HUP INT PIPE TERM
	set +e
	[[ -z $child ]] || kill "$child" 2>/dev/null
	[[ -z $scratch ]] || release_scratch
	wait
	[[ -z $scratch ]] || rm -rf "$scratch"
}

# Runs a long command. Bash would hold a signal back until a foreground command ended.
interruptibly() {
	local status=0
	env --default-signal=INT,QUIT "$@" <&0 &
	child=$!
	wait "$child" || status=$?
	child=
	return "$status"
}

scratch=
child=
