#!/usr/bin/env bats
# Each side of the limits that metapipe(7) points to. Just under one, quadratic time or memory would
# pass the cap.

load ../helpers
load ../limits

export CAP_SECONDS=10

setup() {
	isolate
	meta-load <<<'{"kind":"aspect","urn":"a.b.c","aspect":"properties","value":{}}' &>/dev/null
}

# aspect NAME <VALUE
aspect() {
	printf '{"kind":"aspect","urn":"a.b.c","aspect":"%s","value":' "$1"
	cat
	echo '}'
}

@test "a record's line, value, nesting and name" {
	capped 0 "" meta-load < <({ printf '{}' && text_of $((32 * MIB - 100)) ' '; } | aspect properties)
	capped 65 "32 MiB" meta-load < <({ printf '{}' && text_of $((32 * MIB)) ' '; } | aspect properties)
	capped 0 "" meta-load < <(aspect properties <<<"{\"description\":\"$(text_of $((5 * MIB - 100)))\"}" | tr -d '\n')
	capped 65 "5 MiB" meta-load < <(aspect properties <<<"{\"description\":\"$(text_of $((5 * MIB)))\"}" | tr -d '\n')
	capped 0 "" meta-load < <(printf '{"x":%s}' "$(repeat 198 '[')$(repeat 198 ']')" | aspect properties)
	capped 65 "200 levels" meta-load < <(printf '{"x":%s}' "$(repeat 199 '[')$(repeat 199 ']')" | aspect properties)
	capped 0 "" meta-load <<<"{\"kind\":\"aspect\",\"urn\":\"a.b.$(text_of 2990)\",\"aspect\":\"stats\",\"value\":{}}"
	capped 65 "3000 bytes" meta-load <<<"{\"kind\":\"aspect\",\"urn\":\"a.b.$(text_of 3001)\",\"aspect\":\"stats\",\"value\":{}}"
}

@test "a line of the smallest values" {
	capped 65 "limit" meta-load < <({ printf '{"x":[' && repeat $((2 * MIB - 10)) 0,0,0,0,0,0,0,0, && printf '0]}'; } | aspect properties)
}

@test "a value with as many keys as fit" {
	{ printf '{"parameters":{' && numbered 350000 '"%.0f":"",' && printf '"x":""}}'; } | aspect properties >keys
	capped 0 "" meta-load keys
	capped 0 "" meta-query a.b.c
	capped 0 "" meta-show a.b.c --format table
	sed 's/"7":""/"7":"x"/' keys >other
	capped 0 '"change"' meta-diff other
}

columns() {
	{ printf '{"columns":[' && numbered 140000 "{\"name\":\"$1%.0f\",\"type\":\"int\"}," && printf '{"name":"x"}]}'; } | aspect schema
}

@test "a table with as many columns as fit" {
	capped 0 "" meta-load < <(columns c)
	capped 0 '"change"' meta-diff < <(columns d)
	capped 0 140001 meta-query --type field --count
	capped 0 c139999 meta-show a.b.c --all --format table
	capped 0 a.b.c meta-search c139999
	capped 0 "" meta-lineage down a.b.c
	capped 0 "" meta-check rules --defaults --fail-on error
}

@test "SQL: length and nesting" {
	capped 0 "" meta-lineage explain < <(printf 'SELECT 1 -- ' && text_of $((32 * MIB - 100)))
	capped 65 "32 MiB" meta-lineage explain < <(printf 'SELECT 1 -- ' && text_of $((32 * MIB)))
	capped 0 "" meta-lineage explain <<<"SELECT $(repeat 990 '(')1$(repeat 990 ')')"
	capped 69 limit meta-lineage explain <<<"SELECT $(repeat 1001 '(')1$(repeat 1001 ')')"
}

@test "SQL: width" {
	local wide
	wide="CREATE TABLE w ($(numbered 49999 'c%.0f INT,') x INT);"
	capped 0 default.w.c49999 meta-lineage explain <<<"$wide CREATE TABLE v AS SELECT $(numbered 49999 'c%.0f,') x FROM w"
	capped 0 "" meta-lineage explain <<<"$wide SELECT *, * FROM w"
	capped 69 limit meta-lineage explain <<<"$wide SELECT x, *, * FROM w"
}

@test "SQL: a long list, union, sum and script" {
	local table='CREATE TABLE t (a INT); CREATE TABLE u (a INT); INSERT INTO u'
	capped 0 default.t.a meta-lineage explain <<<"$table SELECT a FROM t WHERE a IN ($(numbered 500000 '%.0f,') 0)"
	capped 0 default.t.a meta-lineage explain <<<"$table $(repeat 50000 'SELECT a FROM t UNION ALL ') SELECT 1"
	capped 0 default.t.a meta-lineage explain <<<"$table SELECT $(repeat 200000 'a + ') a FROM t"
	capped 0 default.t.a meta-lineage explain <<<"$table SELECT 1; $(numbered 50000 'CREATE TABLE t%.0f AS SELECT a FROM t;')"
}

@test "SQL: the largest script of the smallest tokens" {
	capped 0 "" meta-lineage explain < <(printf 'SELECT 1 IN (' && repeat 1499990 0, && echo '0)')
	capped 69 "limit of 3000000" meta-lineage explain < <(printf 'SELECT 1 IN (' && repeat $((2 * MIB - 10)) 0,0,0,0,0,0,0,0, && echo '0)')
}

@test "a script that only looks full of logins" {
	mkdir repo
	{ printf 'INSERT INTO d.u SELECT 1; -- ' && repeat 200000 "'a:b@ password ==://"; } >repo/a.sql
	capped 0 "" meta-pull sql repo --source s
}

@test "sheets" {
	capped 0 tab:s.d.t meta-pull csv - --source sheet --default-source s < <(printf 'table,description%s\nd.t,x\n' "$(repeat 16382 ,)")
	capped 65 16384 meta-pull csv - --source sheet --default-source s < <(printf 'table,description%s\nd.t,x\n' "$(repeat 16383 ,)")
	capped 0 c99999 meta-pull csv - --source sheet --default-source s < <(echo table,column,description && seq -f 'd.t,c%.0f,int' 100000)
}

@test "sheets: rows without end" {
	CAP_SECONDS=60 capped 65 5000000 meta-pull csv - --source sheet --default-source s < <(echo table,description && yes d.t,x)
}

@test "conditions, paths and searches" {
	capped 0 a.b.c meta-query --where "$(repeat 990 '(') $(repeat 2 'NOT ') name = 'c' $(repeat 990 ')')"
	capped 0 a.b.c meta-query --where "$(repeat 198 'NOT ') name = 'c'"
	capped 64 "200 levels" meta-query --where "$(repeat 201 'NOT ') name = 'c'"
	capped 0 a.b.c meta-query --where "name IN ($(numbered 15000 "'%.0f',") 'c')"
	capped 0 a.b.c meta-query --where "$(numbered 7000 "name='%.0f' OR ") name = 'c'"
	capped 0 "" meta-query --where "name LIKE '$(repeat 5000 %c)x'"
	capped 0 "" meta-query a.b.c --select "$(repeat 99 parent.)name"
	capped 64 "100 steps" meta-query a.b.c --select "$(repeat 101 parent.)name"
	capped 0 "" meta-search "$(repeat 5461 订)"
	capped 64 "" meta-search "$(repeat 5462 订)"
}

@test "synonyms" {
	seq 400000 | sed 's/.*/a&, b&/' >synonyms
	capped 0 "" meta-search a7 --synonyms synonyms
	capped 65 "8 MiB" meta-search a7 --synonyms <(cat synonyms synonyms)
}

@test "rules" {
	seq -f '{"code":"r%.0f","where":"name = '"'x'"'"}' 10001 >rules.ndjson
	capped 0 "" meta-check rules - < <(head -10000 rules.ndjson)
	capped 65 10000 meta-check rules rules.ndjson
	capped 65 2000000 meta-check rules --defaults --known /dev/stdin < <(seq -f '{"code":"c","urn":"a.b.%.0f"}' inf)
}

@test "a registry of many sources" {
	{ printf '{' && seq 20000 | sed 's|.*|"s&":{"kind":"mysql","aliases":["mysql://h&:3306"]},|' && printf '"a":{}}'; } >many.json
	capped 0 a.b.c meta-query a.b.c --sources many.json
}

@test "many grants" {
	seq -f '{"kind":"aspect","urn":"a.b.t%.0f","aspect":"properties","value":{}}' 20000 | meta-load >/dev/null
	capped 0 "" meta-grant < <(seq -f 'GRANT SELECT ON a.b.t%.0f TO ann;' 20000)
}

@test "option files" {
	use_server mariadb
	mkdir "$HOME"
	text_of "$MIB" '#' >"$HOME/.my.cnf"
	capped 0 "" meta-load --store "$(database_url "$(new_database)")" < <(printf '{}' | aspect stats)
	echo >>"$HOME/.my.cnf"
	capped 65 "1 MiB" meta-query --store "$(database_url none)"
	touch empty.cnf
	yes "!include $PWD/empty.cnf" | head -1001 >"$HOME/.my.cnf" || true
	capped 65 "1000 option files" meta-query --store "$(database_url none)"
}

@test "a connector's answer without end" {
	CAP_MIB=2048 capped 65 "512 MiB" meta-pull exec yes --source s
}

@test "a feed's message far past its limit" {
	for pair in datahub:65 openlineage:69 events:69 hive-lineage:69; do
		capped "${pair#*:}" "32 MiB" meta-pull "${pair%:*}" - --source s < <(printf '{"queryText":"' && text_of $((600 * MIB)) && echo '"}')
	done
}

@test "a line without end, in each kind of reader" {
	endless() {
		capped "$1" "$2" "${@:3}" < <(repeat endless '["word", "word", "word", "word", "word"')
	}
	endless 65 "32 MiB" meta-load
	endless 65 "32 MiB" meta-query -
	endless 65 "32 MiB" meta-lineage explain
	endless 65 "32 MiB" meta-lineage impact --ddl -
	endless 65 "32 MiB" meta-grant
	endless 65 "32 MiB" meta-check rules -
	endless 65 "32 MiB" meta-search word --synonyms /dev/stdin
	endless 65 "32 MiB" meta-query --sources /dev/stdin
	endless 65 "16384" meta-pull csv - --source s
}

@test "a dictionary, and option files that include each other" {
	META_DICTIONARY=<(text_of $((33 * MIB)) ' ') capped 65 "32 MiB" meta-load </dev/null
	mkdir "$HOME"
	echo "!include $HOME/.my.cnf" >"$HOME/.my.cnf"
	use_server mariadb
	capped 65 10 meta-query --store "$(database_url none)"
}

# definitions COUNT FORMAT: a rule over a chain of them. The format takes twice the next one's name.
definitions() {
	jq -n --argjson count "$1" --arg format "$2" '{rules: [{code: "r", where: "$d0"}], define: ([
		(range($count) as $i | {"d\($i)": ($format | gsub("%"; "$d\($i + 1)"))}), {"d\($count)": "name = 1"}] | add)}'
}

@test "the definitions of rules" {
	capped 0 "" meta-check rules - < <(definitions 18 %)
	capped 65 20 meta-check rules - < <(definitions 21 %)
	capped 65 "1 MiB" meta-check rules - < <(definitions 18 '% OR % OR % OR %')
}

@test "the keys of a table, and values that are tested one by one" {
	local rules='"projection.enabled":"true","projection.k.type":"integer","projection.k.range":"1,1000000000"'
	capped 0 "" meta-load < <(printf '{"partition_keys":[%s{"name":"k"}]}' "$(numbered 64 '{"name":"k%.0f"},')" | aspect schema)
	capped 65 "limit of 64" meta-partitions a.b.c
	capped 0 "" meta-load < <(printf '{"partition_keys":[{"name":"k","type":"int"}]}' | aspect schema)
	capped 0 "" meta-load < <(printf '{"parameters":{%s}}' "$rules" | aspect properties)
	capped 65 "limit of 2000000" meta-partitions a.b.c --count --where "k LIKE '%7'"
	capped 65 "limit of 10000000" meta-partitions a.b.c
}

@test "the groups of one row" {
	capped 0 "" meta-load < <(printf '{"tags":[%s"x"],"terms":[%s"x"]}' "$(numbered 5000 '"%.0f",')"{,} | aspect business)
	capped 64 "1000000 groups" meta-query --type tab --group-by business.tags,business.terms
}

# edges <PAIRS
edges() {
	awk '{ printf "{\"kind\":\"relation\",\"type\":\"derives\",\"src\":\"a.b.%s\",\"dst\":\"a.b.%s\"}\n", $1, $2 }' |
		meta-load >/dev/null
}

@test "the nodes of a map" {
	seq -f 'c t%.0f' 29999 | edges
	capped 0 t29999 meta-lineage down a.b.c --format html
	edges <<<'c last'
	capped 64 30000 meta-lineage down a.b.c --format html
}

@test "the search for paths, in a tangle that leads only back" {
	printf '%s\n' 'c hub' 'hub end' 'hub t1' t{1..30}\ t{1..30} t{1..30}\ hub | edges
	capped 69 "20000000 steps" meta-lineage path a.b.c a.b.end --limit 5
}
