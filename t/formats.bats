#!/usr/bin/env bats
# What any release has stored opens whole. fixtures/formats/make tells what each folder there holds.
load helpers
load fixtures/store/records
load fixtures/formats/ask

# for_each_format COMMAND...: runs it in a copy of each format's folder.
for_each_format() {
	local folder
	export META_DICTIONARY=dictionary.json META_SOURCES=sources.json
	for folder in "$FIXTURES"/formats/*/; do
		echo "in $folder"
		cd "$(mktemp -d "$BATS_TEST_TMPDIR/format.XXXXXX")" || return
		cp "$folder"* .
		"$@"
	done
}

# The administrator of these stores is root, and a file goes by the name of the system's user.
open_file() {
	use_store sqlite
	zcat store.db.gz >"$META_STORE"
	[[ $(id -un) == root ]] || store_sql "INSERT INTO mp_grant VALUES (1000, 'user:$(id -un)', 'manual', 31, '*')"
}

open_dump() {
	use_store "$1"
	zcat server.sql.gz | sql "${META_STORE##*/}"
}

without_administrators() {
	sed -E 's/,\{"to":"[^"]*","on":"\*","privileges":[^]]*\],"grantable":true\}//g'
}

check_history() {
	same "$(meta-export --history | without_administrators)" "$(without_administrators <history.ndjson)"
}

check_answers() {
	check_history
	same "$(ask questions)" "$(<answers)"
}

@test "the present format has a store, with a row in each of its tables" {
	local format table
	format=$(sed -n 's/^#define STORE_FORMAT //p' "$ROOT/lib/store/format.h")
	for ((; format > 0; format--)); do
		zcat "$FIXTURES/formats/$format/store.db.gz" >"$format.db"
		same "$(sqlite3 "$format.db" 'SELECT format FROM mp_meta')" "$format"
		for table in $(sqlite3 "$format.db" .tables); do
			same "$table $(sqlite3 "$format.db" "SELECT count(*) > 0 FROM $table")" "$table 1"
		done
	done
	[[ -f 1.db ]]
}

# The names of a store's columns and indexes.
layout() {
	if [[ $META_STORE == mysql://* ]]; then
		store_sql "SELECT table_name, column_name, column_type FROM information_schema.columns WHERE table_schema = DATABASE()
			UNION SELECT table_name, index_name, CONCAT(seq_in_index, column_name) FROM information_schema.statistics
			WHERE table_schema = DATABASE() ORDER BY 1, 2, 3"
	else
		store_sql "SELECT t.name, c.name, c.type FROM sqlite_master t, pragma_table_info(t.name) c
			UNION SELECT i.name, c.seqno, c.name FROM sqlite_master i, pragma_index_info(i.name) c ORDER BY 1, 2, 3"
	fi
}

# check_layout WANTED OPENER...
check_layout() {
	"${@:2}"
	meta-admin migrate
	same "$(layout)" "$1"
}

@test "each old store, once migrated, has the columns and indexes of a new one" {
	meta-admin migrate
	for_each_format check_layout "$(layout)" open_file
	use_store mariadb
	meta-admin migrate
	for_each_format check_layout "$(layout)" open_dump mariadb
}

check_file() {
	open_file
	check_answers
}

@test "each format's SQLite file gives its answers" {
	for_each_format check_file
}

check_dump() {
	open_dump mysql
	check_answers
}

@test "each format's database on a server gives its answers" {
	for_each_format check_dump
}

check_moved() {
	local server
	use_store mariadb
	meta-load history.ndjson
	server=$META_STORE
	use_store sqlite
	meta-export --history --store "$server" | meta-load
	check_answers
	META_STORE=$server
	check_answers
}

@test "each format's history gives its answers on a server, and moved on from there to a file" {
	for_each_format check_moved
}
