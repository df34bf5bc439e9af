#!/usr/bin/env bats
# A server that stops answering ends the command with 75, and one that is only slow does not.

load helpers
load guards

teardown() {
	stop_mocks
}

# pull_stalls KIND STALL...
pull_stalls() {
	local url
	start_mock relay.py "$PORT" sent "${@:2}"
	url=$(PORT=$MOCK_PORT database_url "$DB")
	run -75 timeout 60 meta-pull "$1" "$url?read-timeout=2" --source shop
	has "$output" "the server has been silent for 2 seconds"
	lacks "$output" '"kind":"end"'
}

make_wide_table() {
	use_server "$1"
	DB=$(new_database)
	sql "$DB" -e "CREATE TABLE wide ($(printf 'a_column_with_a_long_name_%s int, ' {1..900}) id int)"
}

@test "MySQL falls silent before an answer, and within one" {
	make_wide_table mariadb
	pull_stalls mysql stall information_schema
	pull_stalls mysql stall-after 20000
}

@test "PostgreSQL falls silent before an answer, and within one" {
	make_wide_table postgres
	pull_stalls postgres stall pg_class
	pull_stalls postgres stall-after 20000
}

@test "a wait for the store's lock may be longer than read-timeout" {
	local record='{"kind":"aspect","urn":"urn:datacenter:tab:a.b.c","aspect":"properties","value":{}}' lock
	use_store mariadb
	start_mock relay.py "$PORT" sent
	meta-load --store "${META_STORE/:$PORT/:$MOCK_PORT}" <<<"$record" >/dev/null
	lock=$(grep -aom1 'metapipe-[0-9a-f]*' sent | head -1)
	sql -e "DO GET_LOCK('$lock', 9); DO SLEEP(5)" 3>&- &
	until [[ $(sql -e "SELECT IS_FREE_LOCK('$lock')") == 0 ]]; do sleep 0.05; done
	meta-load --store "$META_STORE?read-timeout=2" --wait 60 <<<"${record/a.b.c/a.b.d}" >/dev/null
	wait "$!"
	meta-query a.b.d >/dev/null
}
