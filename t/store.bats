#!/usr/bin/env bats
# The store under strain: other formats, locks and missing rights. faults.bats has more crashes.
# shellcheck disable=SC2030,SC2031 # it takes the functions between tests for their continuation
load helpers
load fixtures/store/records

total_rows() {
	meta-query --type tab | jq -s 'map(.aspects.stats.rows) | add'
}

# Holds the writers' lock, as a load would, until `release`.
hold_lock() {
	rm -f commands held
	mkfifo commands
	if [[ $ENGINE == sqlite ]]; then
		sqlite3 "$META_STORE" <commands >held 3>&- &
		exec 5>commands
		echo "BEGIN IMMEDIATE; DELETE FROM mp_aspect; SELECT 1;" >&5
	else
		sql --unbuffered "${META_STORE##*/}" <commands >held 3>&- &
		exec 5>commands
		echo "$1; SELECT 1;" >&5
	fi
	wait_for test -s held
}

release() {
	exec 5>&-
}

# is_running PATTERN: whether the server has such a statement under way in the store.
is_running() {
	[[ $(sql -e "SELECT 1 FROM information_schema.processlist
		WHERE db = '${META_STORE##*/}' AND info LIKE '$1'") ]]
}

check_newer_format() {
	local command
	pulled dw.a
	table dw.b >records
	store_sql "UPDATE mp_meta SET format = 2"
	for command in meta-query meta-export "meta-load records" "meta-diff records"; do
		# shellcheck disable=SC2086 # a command and its operand
		run -65 $command
		has "$output" "store $META_STORE: it has format 2, and metapipe"
	done
	store_sql "UPDATE mp_meta SET format = 1"
	same "$(ids --type tab)" hive.dw.a
}

@test "a newer format is refused by name, and left alone" {
	on_each_store check_newer_format
}

check_half_made() {
	batch hive </dev/null | meta-load
	store_sql "DROP TABLE mp_load; DROP TABLE mp_meta"
	run -65 meta-query
	pulled dw.a
	same "$(ids --type tab)" hive.dw.a
}

@test "the making of a store that was cut short is finished by the next load" {
	on_each_store check_half_made
}

@test "what is no store is named, and left alone" {
	seq 1000 >notes
	run -65 meta-load --store notes <(table dw.a)
	has "$output" "store notes: file is not a database"
	seq 1000 | cmp - notes
	run -65 meta-query --store .
	run -74 meta-load --store absent/store.db <(table dw.a)
	run ! meta-load --store postgres://127.0.0.1/x <(table dw.a)
	has "$output" mysql://
}

check_history() {
	pulled dw.a//x
	pulled dw.a//y
	pulled
	same "$(store_sql "SELECT rev_from, rev_to FROM mp_aspect WHERE name = 'schema' ORDER BY row_id" | tr '|\n' '\t ')" \
		$'1\t2 2\t3 '
	same "$(store_sql "SELECT count(*) FROM mp_load WHERE source = 'hive' AND outcome = 'done'")" 3
}

@test "each value is kept with the revisions in which it held" {
	on_each_store check_history
}

check_wait() {
	local first second
	many 3 1 | meta-load
	hold_lock "LOCK TABLES mp_load READ"
	many 3 2 | meta-load 3>&- 5>&- &
	first=$!
	[[ $ENGINE == sqlite ]] || wait_for is_running "INSERT INTO mp_load%"
	run -75 meta-load --wait 0 <(many 4 1)
	has "$output" "--wait"
	aspect hive.big.other stats '{"rows":10}' | meta-load 3>&- 5>&- &
	second=$!
	same "$(total_rows)" 3
	same "$(many 3 1 | meta-load --dry-run | counts)" "unchanged 3"
	release
	wait $first
	wait $second
	same "$(total_rows)" 16
}

@test "a load waits for another as long as --wait says, and readers do not wait" {
	on_each_store check_wait
}

check_no_lock_while_reading() {
	rm -f input
	mkfifo input
	meta-load input 3>&- &
	exec 5>input
	many 3000 1 >&5
	table dw.a | meta-load --wait 0
	release
	wait $!
	same "$(total_rows)" 3000
}

@test "a load holds no lock while it waits for input" {
	on_each_store check_no_lock_while_reading
}

# The lock on mp_load stops the load when it has written all of its facts.
check_crash() {
	ENGINE=$1
	use_store "$ENGINE"
	{ listing dw.a/1 dw.b && many 6000 1; } | batch hive | meta-load
	meta-export --dormant >before
	{ listing dw.c/1 && many 7000 2; } | batch hive '"id":"x"' >pull
	hold_lock "LOCK TABLES mp_load READ"
	meta-load pull 3>&- 5>&- &
	wait_for is_running "INSERT INTO mp_load%"
	kill -9 $!
	release
	same "$(store_sql "SELECT count(*) FROM mp_aspect WHERE rev_from = 2")" 7000
	meta-export --dormant | cmp - before
	batch other </dev/null | meta-load
	meta-export --dormant | cmp - before
	same "$(meta-load pull | counts)" "added 1000 changed 6000 renamed 1 deleted 2 unchanged 3"
	same "$(total_rows)" 14000
}

@test "a load killed on MariaDB is never seen, and the next one clears it away" {
	check_crash mariadb
}

@test "a load killed on MySQL is never seen, and the next one clears it away" {
	check_crash mysql
}

# Root may write anywhere, unless it gives that up.
within_permissions() {
	if ((EUID == 0)); then
		setpriv --bounding-set=-dac_override --inh-caps=-dac_override "$@"
	else
		"$@"
	fi
}

@test "a store that may not be written can be read" {
	mkdir shelf
	META_STORE=shelf/store.db
	pulled dw.a
	table dw.b >records
	chmod -R a-w shelf
	within_permissions true || lack "root cannot give up its rights here"
	has "$(within_permissions meta-query hive.dw.a)" '"columns"'
	within_permissions meta-diff records
	run -74 within_permissions meta-load records
	has "$output" "store shelf/store.db"
	chmod -R u+w shelf
}

check_accounts() {
	use_store "$1"
	local user=${META_STORE##*/}
	pulled dw.a
	table dw.b >records
	sql -e "CREATE USER $user IDENTIFIED BY 'hunter2'; GRANT SELECT ON $user.* TO $user"
	META_STORE=${META_STORE/root@/$user@}
	run -77 meta-query --store "${META_STORE/@/:wrong-word@}"
	lacks "$output" wrong-word
	export META_STORE_PASSWORD=hunter2
	same "$(ids --type tab)" hive.dw.a
	meta-diff records
	run -77 meta-load records
	unset META_STORE_PASSWORD
	sql -e "DROP USER $user"
}

@test "an account that may only select can read, and no message holds a password" {
	check_accounts mariadb
	check_accounts mysql
}

@test "the first load on a server makes the database" {
	use_store mariadb
	META_STORE+=_new
	run -65 meta-query
	pulled dw.a
	same "$(ids --type tab)" hive.dw.a
}
