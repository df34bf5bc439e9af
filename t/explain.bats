#!/usr/bin/env bats
# shellcheck disable=SC2016 # SQL holds variables and backticks
load helpers

CASES=$FIXTURES/sql
DDL='create table a (id int, name string, ts string); create table t (x int, y int) partitioned by (dt string, hr int);'

# requests DIALECT: the cases of t/fixtures/sql, as requests.
requests() {
	jq -L "$CASES" -cRs --arg dialect "$1" --slurpfile schema "$CASES/schema.json" \
		'include "cases"; cases | request($dialect; $schema[0])' "$CASES/$1.sql"
}

check_dialect() {
	requests "$1" >cases
	run --separate-stderr meta-lineage explain cases
	((status == 0 || status == 69))
	same "$(jq -L "$CASES" -r 'include "cases"; .id, "--> " + summary' <<<"$output")" \
		"$(jq -L "$CASES" -rRs 'include "cases"; cases | .sql, "--> " + .answer' "$CASES/$1.sql")"
}

# explain STATUS FILTER [ARGUMENT...]: explains standard input, and leaves its messages in `errors`.
explain() {
	local status=0
	meta-lineage explain "${@:3}" >answer 2>errors || status=$?
	jq -c "$2" answer
	((status == $1)) || echo "exit status $status"
}

# score FILE: the share of cases that are exact.
score() {
	meta-lineage explain "$SHARED/data/lineage/$1" >answers
	"$SHARED/tools/score-lineage" "$SHARED/data/lineage/$1" answers | sed -n 's/.* exact=//p'
}

@test "Hive" { check_dialect hive; }
@test "Spark" { check_dialect spark; }
@test "Trino" { check_dialect trino; }
@test "Flink" { check_dialect flink; }
@test "Snowflake" { check_dialect snowflake; }
@test "BigQuery" { check_dialect bigquery; }
@test "DuckDB" { check_dialect duckdb; }
@test "ClickHouse" { check_dialect clickhouse; }
@test "MySQL" { check_dialect mysql; }
@test "PostgreSQL" { check_dialect postgres; }

@test "Hive's own tests, TPC-DS and the reported bugs are all exact, with no problem" {
	need_shared
	same "$(score hive-dev.ndjson.gz)" 1.0000
	same "$(score tpcds.ndjson.gz)" 1.0000
	same "$(score reported-bugs.ndjson)" 1.0000
}

@test "edges give their kind, expression and line, and partitions their keys" {
	cat >job.sql <<EOF
$DDL
insert overwrite table t partition (dt = '\${day}', hr)
select s.id, total + 1, first
from (select id,
    sum(length(name)) total,
    rank() over (order by id) + max(ts) first
  from a where name <> ''
  group by id) s, a
where s.id = a.id
distribute by 1
EOF
	same "$(explain 0 '(.direct[], .indirect[] | [.[]]), .partitions' job.sql | sed 's/default\.//g')" \
		'["a.id","t.x","identity","id",4,1]
["a.name","t.y","aggregation","total + 1",3,1]
["a.ts","t.hr","aggregation","rank() over (order by id) + max(ts)",6,1]
["a.id","t","window",6,1]
["a.name","t","filter",7,1]
["a.id","t","group",8,1]
["a.id","t","join",9,1]
["a.id","t","sort",10,1]
[{"table":"t","keys":{"dt":"${day}","hr":null},"line":2}]'
}

@test "an edge quotes a * only if nothing else names its column" {
	echo "$DDL create table n as
		with base as (select * from a), named as (select id as uid, upper(name) as up, * from base)
		select * from named" >job.sql
	same "$(explain 0 '[.direct[].expression]' job.sql)" '["id","upper(name)","*","*","*"]'
}

@test "the tree shows each output's columns and their sources" {
	echo "$DDL insert into t partition (dt = 'd', hr) select id, id +
		length(name), 1 from a where ts > 0" >job.sql
	same "$(meta-lineage explain --format tree job.sql)" '# job.sql
default.t  dt=d/hr=*
├── x
│   └── default.a.id  line 1
├── y
│   ├── default.a.id  line 1, transformation: id + length(name)
│   └── default.a.name  line 1, transformation: id + length(name)
├── (filter)
│   └── default.a.ts  line 2
└── (reads)
    └── default.a'
}

@test "what no schema confirms has a lower confidence, and a problem" {
	same "$(explain 69 '[.direct[].confidence], [.problems[].code]' <<<'create view v as select k from s; insert into n select k from v')" \
		$'[0.8,0.5]\n["unknown_table","unknown_table"]'
	has "$(<errors)" 'standard input:1:32: table "default.s" has no known schema'
	has "$(<errors)" "2 problems in 1 script"
}

@test "a syntax error gives its place and what was expected, and the other statements go on" {
	printf '%s\n' "$DDL" "select '订单', (id from a;" 'select id，name from a;' 'create view v as select id from a;' "select 'x" >job.sql
	same "$(explain 69 .outputs job.sql)" '["default.v"]'
	has "$(<errors)" 'job.sql:2:18: expected ")", found "from"'
	has "$(<errors)" "job.sql:3:10: full-width punctuation"
	has "$(<errors)" "job.sql:5:8: a string is not closed"
}

@test "variables come from --var, requests and SET, and places stay those of the file" {
	printf '%s\n' "$DDL" 'create view ${db}.v as select $list,' '  {{ params.c }} k, nmae from a' >job.sql
	same "$(explain 69 '.edges' --var db=dw --var $'list=id,\n\nts' --var c=name job.sql)" \
		'[["default.a.id","dw.v.id"],["default.a.ts","dw.v.ts"],["default.a.name","dw.v.k"]]'
	has "$(<errors)" 'job.sql:3:21: unknown column "nmae"; the nearest is "name"'
	same "$(explain 0 .outputs --var a=1 --var b=1 --var c=1 --default-db DW \
		<<<'{"sql":"set c=3; create view v$a$b${hiveconf:c} as select 1","vars":{"b":2}}')" '["dw.v123"]'
}

@test "a file gives the same answer however it was saved" {
	printf '%s\n' "-- 订单" "$DDL" "create view v as" "select id　as \`编号\` from a" >plain.sql
	wanted='[["default.a.id","default.v.编号"]]'
	same "$(explain 0 .edges plain.sql)" "$wanted"
	same "$({ printf '\xef\xbb\xbf' && sed 's/$/\r/' plain.sql; } | explain 0 .edges)" "$wanted"
	same "$(tr '\n' '\r' <plain.sql | explain 0 .edges)" "$wanted"
	same "$(gzip <plain.sql | explain 0 .edges)" "$wanted"
	for encoding in GBK UTF-16; do
		iconv -f UTF-8 -t $encoding plain.sql >other.sql
		same "$(explain 0 .edges --encoding $encoding other.sql)" "$wanted"
		same "$(explain 65 '.problems[].code' other.sql)" '"encoding"'
		has "$(<errors)" "the text is not UTF-8"
		has "$(<errors)" "--encoding"
	done
	same "$(explain 65 .error --encoding ASCII plain.sql)" '"plain.sql: line 1 is not ASCII text"'
	same "$(explain 0 .edges </dev/null)" "[]"
}

@test "a bad request or a missing file gets an error, and the others go on" {
	printf '%s\n' '{"id":"a"}' '{"id":"b","sql":"","dialect":"cobol"}' '{"sql":' \
		'{"id":"c","sql":"","schema":{"d.t":["x"]}}' '{"id":"d","sql":7}' '{"sql":"select 1","dialect":"Presto"}' >requests
	same "$(explain 65 '[.id, has("error")]' missing.sql requests | xargs)" \
		"[missing.sql,true] [a,true] [b,true] [null,true] [c,true] [d,true] [6,false]"
	has "$(<errors)" 'requests:2: unknown dialect "cobol"'
	has "$(<errors)" 'requests:5: "sql" must be a string, not a number'
}

@test "mistakes in the arguments exit 64" {
	for mistake in "--dialect cobol" "--var x" "--format xml" "--encoding martian"; do
		# shellcheck disable=SC2086 # an option and its value
		same "$(explain 64 . $mistake <<<'select 1')" ""
	done
}

# load_table SOURCE COLUMN
load_table() {
	jq -nc --arg source "$1" --arg name "$2" '{kind: "aspect", $source, aspect: "schema",
		urn: "urn:datacenter:tab:\($source).dw.t", value: {columns: [{$name}]}}' | meta-load >/dev/null 2>&1
}

@test "schemas come from the store, which is never made" {
	same "$(explain 69 .edges <<<'select * from dw.t')" "[]"
	[[ ! -e $META_STORE ]]
	load_table one x
	same "$(explain 0 '.edges[][0]' <<<'select * from DW.T')" '"dw.t.x"'
	load_table two y
	same "$(explain 69 .edges <<<'select * from dw.t')" "[]"
	has "$(<errors)" "--default-source"
	same "$(explain 0 '.edges[][0]' --default-source two <<<'select * from dw.t')" '"dw.t.y"'
	same "$(explain 0 '.edges[][0]' <<<'select * from one.dw.t')" '"one.dw.t.x"'
}

# repeat COUNT FORMAT: the format for each number from 1, with it as @ and the one before it as #.
repeat() {
	# Not by gsub: mawk keeps each replacement in a list that it searches, which takes minutes.
	awk -v count="$1" -v format="$2" 'BEGIN {
		size = split(format, chars, "")
		for (i = 1; i <= count; i++)
			for (j = 1; j <= size; j++) printf "%s", chars[j] == "@" ? i : chars[j] == "#" ? i - 1 : chars[j]
	}'
}

@test "wide, long and doubling queries are traced whole" {
	count='.edges | length'
	same "$(explain 0 "$count" <<<"create table w (c0 int $(repeat 5000 ', c@ int')); select c0 $(repeat 5000 ', c@') from (select * from w) s")" 5001
	same "$(explain 0 "$count" <<<"$DDL select id from a $(repeat 1000 ' union all select name from a')")" 2
	same "$(explain 0 "$count" <<<"$DDL select id in (0 $(repeat 100000 ', @')) from a")" 1
	same "$(explain 0 "$count" <<<"$DDL select id $(repeat 50000 ' + @ - ts') or ts $(repeat 50000 ' or id = @') from a")" 2
	same "$(explain 0 "$count" <<<"$DDL with c0 as (select id k from a)
		$(repeat 200 ', c@ as (select l.k + r.k k from c# l join c# r on l.k = r.k)') select k from c200")" 1
}

@test "past a limit, the statement is refused and the next one is read" {
	for sql in "select $(repeat 100000 '(')" "select $(repeat 100000 'not ')1" "$(repeat 100000 'select * from (')" \
		"select 1 from a $(repeat 2000 ' join a a@')" \
		"select id$(repeat 100000 .x) from a" "create table n (k $(repeat 100000 'array<'))" \
		"with c0 as (select * from a) $(repeat 200 ', c@ as (select * from c# l, c# r)') select 1" \
		"with $(repeat 9000 'c# as (select * from c@), ') c9000 as (select 1) select 1"; do
		same "$(explain 69 '[.problems[].code], .outputs' <<<"$DDL $sql; create view v as select 1")" $'["limit"]\n["default.v"]'
	done
	same "$(explain 69 '[.problems[].code]' <<<"$(repeat 30 'set v#=${v@}${v@};') set v30=xx; select \${v0}")" '["limit"]'
	has "$(head -c 34000000 /dev/zero | tr '\0' ' ' | explain 65 .error)" "limit of 32 MiB"
}

@test "every case gets an answer when any one of its words is left out" {
	for dialect in hive spark trino flink clickhouse mysql postgres snowflake bigquery duckdb; do
		requests $dialect
	done | jq -c '(.sql | [scan("\\w+|\\W")]) as $words | range($words | length) as $i
		| select($words[$i] != " ") | .id = $i | .sql = ($words | del(.[$i]) | add)' >damaged
	same "$(explain 69 'has("edges")' damaged | uniq -c | xargs)" "$(wc -l <damaged) true"
}
