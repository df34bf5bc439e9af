# Runs commands on made-up input, under a cap on memory and CPU time.
# shellcheck shell=bash

# shellcheck disable=SC2034 # the tests use it
MIB=$((1 << 20))

# repeat COUNT TEXT. A COUNT of "endless" has no end.
repeat() {
	if [[ $1 == endless ]]; then yes -- "$2"; else yes -- "$2" | head -n "$1"; fi | tr -d '\n' || true
}

# numbered COUNT FORMAT: the format for each number from 1, which stands at %.0f.
numbered() {
	seq -f "$2" "$1" | tr -d '\n'
}

# text_of BYTES [CHARACTER]
text_of() {
	head -c "$1" /dev/zero | tr '\0' "${2:-x}"
}

# capped STATUS TEXT COMMAND...: the command exits so, and says that, within $CAP_MIB and $CAP_SECONDS.
# ASan maps terabytes, so that build is held to its resident memory instead, and given more of both.
capped() {
	local status=0 mib=${CAP_MIB:-512} seconds=${CAP_SECONDS:-5}
	(
		if [[ ${TEST_BIN:-} == */sanitize/* ]]; then
			export ASAN_OPTIONS=${ASAN_OPTIONS:-}:hard_rss_limit_mb=$((3 * mib))
			ulimit -t $((5 * seconds))
		else
			ulimit -v $((mib << 10)) -t "$seconds"
		fi
		"${@:3}" >capped.out 2>capped.err
	) || status=$?
	[[ $status == "$1" ]] && { [[ -z $2 ]] || grep -qF -- "$2" capped.out capped.err; } && return
	printf '%.200s\nwanted %s and "%s", got %s: %s\n' "${*:3}" "$1" "$2" "$status" "$(head -c 500 capped.err)" >&2
	return 1
}
