# What scripts/fuzz starts each target from: seed_TARGET fills a folder, from the fixtures, the demo
# and any public data.
# shellcheck shell=bash

DATA=${TEST_SHARED:-../shared}/data

longest_input() {
	case $1 in
	parquet | avro | orc) echo 16384 ;;
	urn | condition | grant | value) echo 1024 ;;
	graph | search) echo 128 ;;
	*) echo 4096 ;;
	esac
}

# The short strings of a parser's source are the words that it knows.
print_dictionary() {
	local sources
	case $1 in
	sql) sources=(lib/sql/*.c) ;;
	urn) sources=(lib/model/{urn*.c,name.c}) ;;
	record) sources=(lib/model/{record,loadable,fact,aspect,schema,scope}.c lib/model/*.json) ;;
	condition) sources=(lib/query/{condition,path}.c lib/model/*.json) ;;
	grant) sources=(lib/access/*.c) ;;
	avro | orc | parquet) sources=(lib/lake/"$1"*.c) ;;
	*) sources=(t/fuzz/"$1".c) ;;
	esac
	{
		grep -hv '^#include' "${sources[@]}" | grep -oE '"([^"\\]|\\.)*"' |
			grep -xE '"[] [A-Za-z0-9_.:/=<>!|@(){}$*-]{2,32}"'
		[[ $1 != sql ]] || grep -oP 'X\(\K[A-Z_]+' lib/sql/token.h | sed 's/.*/" & "/'
		printf '%s\n' '"\xe8\xae\xa2"'
	} | sort -u
}

# scatter DIR: makes a file of each text on standard input, where a NUL ends each.
scatter() {
	local text number=0
	while IFS= read -r -d '' text; do
		printf %s "$text" >"$1/$number"
		number=$((number + 1))
	done
}

# gather DIR EXTENSION: the lake's files of one kind.
gather() {
	local file number=0 lake=$1/lake
	mkdir "$lake"
	tar -xzf t/fixtures/tables/tables.tar.gz -C "$lake"
	[[ ! -f $DATA/lake/lake.tar.gz ]] || tar -xzf "$DATA/lake/lake.tar.gz" -C "$lake"
	for file in {"$lake","$DATA"/table-formats}/**/*."$2"; do
		[[ ! -f $file ]] || cp "$file" "$1/$((number++))"
	done
	rm -r "$lake"
	find "$1" -type f -size +16k -delete
}

seed_sql() {
	local dialect number=0 file
	{
		for dialect in hive spark trino flink clickhouse mysql postgres snowflake bigquery duckdb; do
			jq -Rjs --arg d $((number++)) 'split("\n\n")[] | "\($d)1\(sub("\n--> .*"; ""))\u0000"' \
				"t/fixtures/sql/$dialect.sql"
		done
		for file in scripts/demo/**/*.sql; do
			printf '00%s\0' "$(<"$file")"
		done
		for file in "$DATA"/lineage/*.ndjson*; do
			zcat -f "$file" | jq -j 'select(.sql and (.sql | length) < 1500) | "11\(.sql)\u0000"'
		done
	} | scatter "$1"
}

seed_parquet() {
	local file size
	gather "$1" parquet
	for file in "$1"/*; do
		size=$(tail -c 8 "$file" | od -An -N4 -tu4)
		tail -c $((size + 8)) "$file" | head -c -8 >"$file-footer"
	done
}

seed_orc() {
	gather "$1" orc
}

seed_avro() {
	gather "$1" avro
}

# quoted PATTERN FILE...: the texts in quotes that match the pattern, for scatter.
quoted() {
	grep -ohP "\"[^\"]*\"|'[^']*'" "${@:2}" | sed 's/^.//; s/.$//' | grep -iP "$1" | sort -u |
		tr '\n' '\0'
}

seed_urn() {
	{
		grep -ohP "\\b(urn:|(tab|field|job|run|partition|path|hive):)[^ '\"]+" t/urn.bats \
			t/pull-datahub.bats man/urn.1
		grep -ohP '\{"namespace".*?\}' t/urn.bats man/urn.1
	} | sort -u | tr '\n' '\0' | scatter "$1"
}

seed_record() {
	{
		cat t/fuzz/catalog.ndjson scripts/demo/records.ndjson
		grep -ohP '\{"kind":.*\}' t/{load,check,grant}.bats
	} | sort -u | tr '\n' '\0' | scatter "$1"
}

seed_condition() {
	quoted '^[(a-z][^|$]* ([!<>]?=|[<>]|like|in|is|between) ' \
		t/{query,query-where,partitions}.bats man/*.[17] | scatter "$1"
}

seed_grant() {
	cp t/fixtures/access/privileges.sql "$1"
	quoted '^(grant|revoke|create|drop|show) ' t/grant.bats man/*.[17] | scatter "$1"
}

# An empty input leaves an index sound, and that is seed enough.
seed_graph() {
	:
}

seed_search() {
	:
}
