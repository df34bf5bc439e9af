#!/usr/bin/env bats
# A store on a server may be far away, so no command may ask it a query a row. scripts/delay-proxy.c
# counts the round trips of each, on a small catalog and on one that is four times its size.
load helpers

teardown() {
	[[ ! ${proxy:-} ]] || kill "$proxy"
}

# count_trips TABLES: prints the number of round trips of each call, and the call.
count_trips() (
	local call database status
	mkdir "$1"
	cd "$1" || return
	awk -v tables="$1" -f "$FIXTURES/round-trips/platform.awk"
	database=$(new_database)
	"$ROOT/scripts/benchmarks/generate-metastore" "$1" | sql "$database"
	HMS=$(PORT=$near database_url "$database")
	META_STORE=$(PORT=$near database_url "$(new_database)")
	export HMS META_STORE
	while read -r call; do
		: >../trips
		status=0
		eval "$call" </dev/null >said 2>complaints || status=$?
		((status <= 1)) || { echo "$call: $status: $(<complaints)" >&2 && return 1; }
		echo "$(wc -l <../trips) $call"
	done < <(grep -v '^#' "$FIXTURES/round-trips/calls.txt")
)

@test "four times the catalog takes no command more than a few round trips more" {
	use_server mariadb
	make -s -C "$ROOT" build/delay-proxy
	exec 5< <(exec "$ROOT/build/delay-proxy" "$PORT" 0 trips 3>&-)
	proxy=$!
	read -r near <&5
	count_trips 16 >small
	count_trips 64 >large
	# Past its first page a report opens a second connection. A query a table would add 48.
	same "$(cut -d' ' -f1 small | paste -d' ' - large |
		awk '$1 == 0 || $2 > $1 + ($3 == "meta-report" ? 20 : 8)')" ""
}
