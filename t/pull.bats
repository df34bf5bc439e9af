#!/usr/bin/env bats
# meta-pull: its arguments, the registry, the batch, and failures. pull-hms.bats has the facts.
# shellcheck disable=SC2154 # `run --separate-stderr` sets $stderr
load helpers
load fixtures/hms/load
load fixtures/hms/pull

ALL="ods dw tmp ods.orders ods.clicks ods.carts dw.orders dw.big_orders dw.buyers tmp.scratch"

setup() {
	isolate
	use_server mariadb
	DB=$(new_metastore)
}

# register JSON_MEMBERS
register() {
	export META_SOURCES=$PWD/sources.json
	echo "{\"hive\":{\"kind\":\"hms\",\"location\":\"${LOCATION:-$(database_url "$DB")}\"${1:+,$1}}}" \
		>sources.json
}

# Makes the account $DB, which may only read, and sets LOCATION for it.
add_reader() {
	sql -e "CREATE USER $DB@'%' IDENTIFIED BY 'p@ss/w0rd'; GRANT SELECT ON $DB.* TO $DB@'%'"
	LOCATION=mysql://$DB@127.0.0.1:$PORT/$DB
}

# Starts a pull that waits, in the middle of its queries, until `unlock` is called.
start_blocked_pull() {
	mkfifo locker
	sql --unbuffered "$DB" <locker >locked 3>&- &
	exec 8>locker
	echo "LOCK TABLES COLUMNS_V2 WRITE; SELECT 'locked';" >&8
	wait_for cat locked
	pull 2>errors 3>&- 8>&- &
	PULL=$!
	wait_for waiting_connection
}

waiting_connection() {
	sql -e "SELECT ID FROM information_schema.PROCESSLIST WHERE DB = '$DB' AND STATE LIKE 'Waiting for table%'"
}

unlock() {
	exec 8>&-
}

# Waits until a command prints something.
wait_for() {
	local deadline=$((SECONDS + 60))
	until [[ $("$@") ]]; do
		((SECONDS < deadline)) || return
		sleep 0.05
	done
}

@test "a pull is one whole batch, with the source first and a scope last" {
	run -0 --separate-stderr pull
	same "$stderr" ""
	is_whole
	same "$(pulled)" "$ALL"
	same "$(head -1 pull.ndjson | jq -c '[.format, .source, .mode, (.id, .started | type)]')" \
		'[1,"hive","full","string","string"]'
	same "$(sed -n 2p pull.ndjson | jq -c '[.urn, .value]')" \
		'["urn:datacenter:source:hive",{"name":"hive","kind":"hms"}]'
	same "$(jq -c 'select(.kind == "scope") | [.under, .covers, .types]' pull.ndjson)" \
		'["urn:datacenter:source:hive",["properties","schema","stats","sql"],["source","db","tab"]]'
	lacks "$(cat pull.ndjson)" "$DB"
}

@test "a second pull gives the same records" {
	pull
	first=$(tail -n +2 pull.ndjson)
	pull
	same "$(tail -n +2 pull.ndjson)" "$first"
}

@test "patterns narrow the pull and its scope, whatever their case" {
	pull --include 'DW.*' --include ods.c* --exclude '*.BIG_*'
	same "$(pulled)" "dw ods.clicks ods.carts dw.orders dw.buyers"
	same "$(jq -c 'select(.kind == "scope") | [.include, .exclude]' pull.ndjson)" \
		'[["dw.*","ods.c*"],["*.big_*"]]'
	pull --exclude ods --exclude 'tmp.*'
	same "$(pulled)" "dw dw.orders dw.big_orders dw.buyers"
	run -0 pull --include nothing
	has "$output" "the patterns admit no database or table"
}

@test "the registry gives the kind, the location and options" {
	register '"exclude":["tmp.*"],"include":"*.*","aliases":["hms1:9083"],"timezone":"UTC"'
	meta-pull hive >pull.ndjson
	same "$(pulled)" "ods dw ods.orders ods.clicks ods.carts dw.orders dw.big_orders dw.buyers"
	by_name=$(tail -n +2 pull.ndjson)
	meta-pull hms1:9083 >pull.ndjson
	same "$(tail -n +2 pull.ndjson)" "$by_name"
	pull
	same "$(tail -n +2 pull.ndjson)" "$by_name"
}

@test "--exclude adds to the registry's, and other flags replace theirs" {
	register '"exclude":["*.clicks"],"include":["dw"],"catalog":"gone"'
	meta-pull hive --include ods --exclude '*.carts' --catalog hive >pull.ndjson
	same "$(pulled)" "ods ods.orders"
}

@test "an unknown key of the registry gets a notice, and a bad value an error" {
	register '"catalogs":["spark"]'
	run -0 pull
	has "$output" 'source "hive": unknown key "catalogs" is ignored; did you mean "catalog"?'
	for bad in '"exclude":[1]' '"catalog":["a"]' '"no_partition_stats":"yes"'; do
		register "$bad"
		run -65 pull
		has "$output" "sources.json: source \"hive\": ${bad%%:*}"
	done
}

@test "mistakes in the arguments name their cause, and write nothing" {
	run -64 meta-pull
	has "$output" "missing the NAME"
	run -64 meta-pull hms "$(database_url "$DB")"
	has "$output" "missing --source"
	run -64 meta-pull hms --source hive
	has "$output" "expected both KIND and LOCATION"
	run -64 meta-pull hvie x --source hive
	has "$output" 'no connector pulls the kind "hvie"'
	run -64 meta-pull hive
	has "$output" "there is no registry"
	run -64 meta-pull hms x --source manual
	has "$output" "what people write"
	run -64 pull --exlude tmp
	has "$output" "did you mean --exclude?"
	register
	run -64 meta-pull hvie
	has "$output" 'did you mean "hive"?'
	echo '{"hive":{"kind":"csv"}}' >sources.json
	run -65 meta-pull hive
	has "$output" '"location" is missing'
	run -64 pull
	has "$output" 'the kind "csv", not "hms"'
	[[ ! -s pull.ndjson ]]
}

@test "a password comes from a variable, an option file or the address" {
	add_reader
	register '"password_env":"HMS_PASSWORD"'
	HMS_PASSWORD=p@ss/w0rd meta-pull hive >pull.ndjson
	is_whole
	lacks "$(cat pull.ndjson)" w0rd
	run -64 meta-pull hive
	has "$output" 'the password of "hive" is not set'
	register
	MYSQL_PWD=p@ss/w0rd meta-pull hive >/dev/null
	meta-pull hms "${LOCATION/@/:p%40ss%2Fw0rd@}" --source hive >/dev/null
	mkdir "$HOME"
	printf '[metapipe]\npassword=p@ss/w0rd\n' >"$HOME/.my.cnf"
	meta-pull hive >/dev/null
}

@test "a wrong password exits 77 with no end, and is not repeated" {
	add_reader
	status=0
	meta-pull hms "${LOCATION/@/:hunter2@}" --source hive >pull.ndjson 2>errors || status=$?
	same "$status" 77
	is_void denied
	has "$(cat errors)" "Access denied"
	lacks "$(cat errors pull.ndjson)" hunter2
}

@test "a missing privilege exits 77" {
	sql -e "CREATE USER $DB@'%'; GRANT SELECT ON $DB.DBS TO $DB@'%'"
	status=0
	meta-pull hms "mysql://$DB@127.0.0.1:$PORT/$DB" --source hive >pull.ndjson || status=$?
	same "$status" 77
	is_void denied
}

@test "an unreachable server exits 75 with no end" {
	status=0
	meta-pull hms "mysql://root@localhost/hive?socket=$PWD/absent" --source hive >pull.ndjson || status=$?
	same "$status" 75
	is_void unreachable
}

@test "a database that is no metastore, or is not there, exits 65" {
	sql "$DB" -e "DROP TABLE COLUMNS_V2"
	run -65 pull
	has "$output" "cannot be read as a Hive metastore"
	has "$output" COLUMNS_V2
	is_void failed
	DB=${DB}_absent run -65 pull
	has "$output" "Unknown database"
	is_void failed
}

@test "a connection that is lost in mid-pull exits 75, with no scope and no end" {
	start_blocked_pull
	same "$(jq -r .kind pull.ndjson)" begin
	sql -e "KILL $(waiting_connection)"
	status=0
	wait "$PULL" || status=$?
	unlock
	same "$status" 75
	is_void unreachable
}

@test "a pull sees one snapshot, whatever is committed while it runs" {
	pull
	before=$(tail -n +2 pull.ndjson)
	start_blocked_pull
	sql "$DB" -e "DELETE FROM PARTITION_KEYS; DELETE FROM PARTITIONS; DELETE FROM SORT_COLS"
	echo "DELETE FROM COLUMNS_V2;" >&8
	unlock
	wait "$PULL"
	same "$(tail -n +2 pull.ndjson)" "$before"
	same "$(sql "$DB" -e "SELECT COUNT(*) FROM PARTITIONS")" 0
}

@test "a metastore of a thousand tables takes nineteen statements, from an account that only reads" {
	big=$(new_database)
	"$ROOT/scripts/benchmarks/generate-metastore" 1000 | sql "$big"
	# Twelve queries, two for the log, four for the snapshot, and the client's own SET NAMES.
	sql -e "CREATE USER $big@'%' WITH MAX_QUERIES_PER_HOUR 19; GRANT SELECT ON $big.* TO $big@'%'"
	meta-pull hms "mysql://$big@127.0.0.1:$PORT/$big" --source hive >pull.ndjson
	run -75 meta-pull hms "mysql://$big@127.0.0.1:$PORT/$big" --source hive
	has "$output" "has exceeded"
	# It is large enough for its rows to wait in files.
	is_whole
	same "$(jq -s 'map(select(.aspect == "schema").value.columns | select(.[0].name == "id") | length) | add' pull.ndjson)" \
		"$(sql "$big" -e "SELECT (SELECT COUNT(*) FROM COLUMNS_V2 WHERE COLUMN_NAME <> 'col') +
			SUM(JSON_LENGTH(PARAM_VALUE, '$.fields')) FROM TABLE_PARAMS WHERE PARAM_KEY LIKE '%.schema'")"
	same "$(aspect dws_2.user_1 stats '[.partitions, .rows]' | tr -d '[]')" \
		"$(sql "$big" -e "SELECT CONCAT(COUNT(*), ',', SUM(PARAM_VALUE)) FROM PARTITIONS
			JOIN PARTITION_PARAMS USING (PART_ID) WHERE TBL_ID = 1 AND PARAM_KEY = 'numRows'")"
	TMPDIR=$PWD/absent DB=$big run -74 pull
	is_void failed
}

@test "a full disk exits 74, and a closed pipe ends the pull quietly" {
	status=0
	meta-pull hms "$(database_url "$DB")" --source hive >/dev/full 2>errors || status=$?
	same "$status" 74
	has "$(cat errors)" "No space left"
	sql "$DB" -e "UPDATE TABLE_PARAMS SET PARAM_VALUE = REPEAT('x', 500000) WHERE PARAM_KEY = 'comment'"
	status=0
	meta-pull hms "$(database_url "$DB")" --source hive 2>errors | head -1 >/dev/null || status=$?
	same "$status" 141
	same "$(cat errors)" ""
}

@test "a relative path in the registry starts from its folder, and ~/ from the home" {
	mkdir -p etc/sql sql "$HOME/sql"
	echo 'CREATE TABLE d.beside (a INT)' >etc/sql/a.sql
	echo 'CREATE TABLE d.here (a INT)' >sql/a.sql
	echo 'CREATE TABLE d.home (a INT)' >"$HOME/sql/a.sql"
	echo '{"a": {"kind": "sql", "location": "sql"}, "b": {"kind": "sql", "location": "~/sql"}}' >etc/sources.json
	has "$(meta-pull a --sources etc/sources.json)" tab:a.d.beside
	has "$(meta-pull b --sources etc/sources.json)" tab:b.d.home
	has "$(meta-pull a --sources <(cat etc/sources.json))" tab:a.d.here
	has "$(meta-pull sql sql --source a --sources etc/sources.json)" tab:a.d.here
}
