#!/usr/bin/env bats
# No control character of a name or a text reaches a terminal, in any format.

load helpers

# ESC, BEL, CR, DEL, CSI, a right-to-left override, an isolate and a line separator.
BAD=$(printf 'z\e[2J\a\r\177\302\233\342\200\256\342\201\246\342\200\250z')
ENCODED='z%1B[2J%07%0D%7F%C2%9B%E2%80%AE%E2%81%A6%E2%80%A8z'
TABLE=urn:datacenter:tab:s.d.$ENCODED

setup_file() {
	export STORE=$BATS_FILE_TMPDIR/store.db RECORDS=$BATS_FILE_TMPDIR/records
	# jq leaves C1 and the overrides as they are.
	jq -nc --arg bad "$BAD" --arg table "$TABLE" --arg name "$ENCODED" '
		def aspect($name; $value): {kind: "aspect", source: "s", urn: ., aspect: $name, value: $value};
		($table, "s.d.next" | aspect("properties"; {name: $bad, description: "needle \($bad)", owner: $bad,
			location: $bad, format: "parquet", parameters: {($bad): $bad}}),
			aspect("schema"; {columns: [{name: $bad, type: "string", comment: $bad}],
				partition_keys: [{name: "dt", type: "string"}]}),
			aspect("business"; {tags: [$bad], department: $bad}), aspect("sql"; {text: "SELECT 1 -- \($bad)"})),
		("partition:s.d.\($name).dt=\($name)" | aspect("stats"; {rows: 1})),
		{kind: "relation", source: "s", type: "derives", src: $table, dst: "s.d.next", builder: "job:s.\($name)"}' >"$RECORDS"
	meta-load --store "$STORE" "$RECORDS" &>/dev/null
}

setup() {
	isolate
	export META_STORE=$STORE COLUMNS=300
}

# Reads output that shows the name in some spelling, and has no control but newlines and tabs.
is_neutral() {
	local text
	text=$(cat)
	has "${text,,}" 2j
	run -1 env LC_ALL=C grep -aP '[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]|\xe2\x80[\xa8-\xae]|\xe2\x81[\xa6-\xa9]' <<<"$text"
}

piped() {
	{ "$@" 2>&1 || true; } | is_neutral
}

# Less the product's own colours, and the returns that the terminal adds.
on_terminal() {
	SHELL=/bin/bash TERM=xterm script -qc "${*@Q}" /dev/null </dev/null | sed 's/\r$//; s/\x1b\[[0-9;]*m//g' | is_neutral
}

@test "formats for people" {
	piped meta-query --type tab --format table
	piped meta-show "$TABLE" --format table --all
	piped meta-search needle --format table
	piped meta-partitions "$TABLE" --format table
	for format in tree dot mermaid csv; do
		piped meta-lineage up s.d.next --format "$format"
	done
	piped meta-lineage explain --format tree <<<"INSERT INTO \`$BAD\` SELECT '$BAD' AS \`$BAD\` FROM t"
	on_terminal meta-show "$TABLE"
}

@test "formats that keep texts as they are, but not on a terminal" {
	has "$(meta-query --type tab --select properties.name --format csv)" "$BAD"
	on_terminal meta-query --type tab --select properties.name --format csv
	on_terminal meta-export ddl
	on_terminal urn to asset "$TABLE"
}

@test "NDJSON, also what is only passed on, and it reads back the same" {
	piped meta-export
	piped meta-check batch "$RECORDS"
	piped meta-check batch --reseal <(meta-export | jq -c .)
	piped meta-lineage parse "$RECORDS"
	piped urn parse "$TABLE"
	same "$(urn make tab s d "${BAD,,}")" "${TABLE/\[2J/[2j}"
	same "$(meta-query "$TABLE" | jq -r .aspects.properties.name)" "$BAD"
	same "$(meta-query --type tab --where "properties.owner = '$BAD'" | wc -l)" 2
}

@test "messages" {
	piped meta-query "--$BAD"
	piped meta-load "$BAD"
	piped meta-query "s.d.no$BAD"
	piped meta-pull "$BAD"
	piped "$ROOT/scripts/meta-sync" "--$BAD"
}
