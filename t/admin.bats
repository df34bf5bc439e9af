#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031,SC2154 # `run` sets $output and $stderr, in functions too
load helpers

on_both() {
	use_store sqlite
	"$1"
	use_store mariadb
	"$1"
}

# aspect WRITER URN ASPECT VALUE
aspect() {
	printf '{"kind":"aspect","source":"%s","urn":"%s","aspect":"%s","value":%s}\n' "$@"
}

# edge WRITER TYPE SRC DST
edge() {
	printf '{"kind":"relation","source":"%s","type":"%s","src":"%s","dst":"%s"}\n' "$@"
}

# table NAME ID [COLUMN...]
table() {
	local columns
	columns=$(printf '{"name":"%s"},' id "${@:3}")
	aspect hive "hive.dw.$1" properties "{\"source_id\":$2,\"created\":\"2024-06-01T00:00:00Z\"}"
	aspect hive "hive.dw.$1" schema "{\"columns\":[${columns%,}]}"
}

# pull OFFSET [MODE]: the records on standard input, as all that hive has.
pull() {
	local records
	mapfile -t records
	printf '%s\n' "{\"kind\":\"begin\",\"source\":\"hive\",\"mode\":\"${2:-full}\",\"id\":\"b$1\"}" \
		"${records[@]}" '{"kind":"scope","under":"source:hive","covers":["properties","schema"]}' \
		"{\"kind\":\"end\",\"count\":$((${#records[@]} + 1)),\"offset\":$1}"
}

status_of() {
	meta-admin status "$1" | jq -c "$2"
}

tables() {
	meta-query --type tab | jq -r '.urn | split(".")[-1]' | xargs
}

business() {
	meta-query "hive.dw.$1" | jq -cS .aspects.business
}

check_status() {
	export META_SOURCES=$PWD/sources.json
	printf %s '{"hive":{"kind":"hms","max_age":"2 days"},"quiet":{},"q\"\\数":{"location":"x"}}' >sources.json
	table a 1 | pull 7 | meta-load
	same "$(meta-admin status | jq -c '[.source, .state, .max_age, .offset]')" '["hive","ok",172800,7]
["q\"\\数","overdue",93600,null]
["quiet","idle",null,null]'
	run -1 meta-admin status --exit-code
	run -0 meta-admin status --exit-code hive quiet
	run -65 meta-admin status hvie
	has "$(meta-admin status --format prometheus)" 'metapipe_source_overdue{source="q\"\\数"} 1'
	has "$(meta-admin status --format table)" $'\nq"\\数   overdue  -    26h'

	table a 1 | pull 8 | sed '$d' >broken
	run -65 bash -c 'meta-diff broken | meta-load'
	same "$(status_of hive '[.state, .failure.exit, .last_success.load]')" '["failed",65,1]'
	same "$(meta-admin log hive | jq -r .outcome | xargs)" "failed done"
	has "$(meta-admin log --format table)" "hive    full  done     added 2"
	table a 1 | pull 9 targeted | meta-load
	same "$(status_of hive '[.state, .last_load.load, .last_success.load]')" '["ok",2,1]'

	echo '{"hive":{"max_age":"0.000001s"}}' >sources.json
	same "$(status_of hive .state)" '"overdue"'
	echo '{"hive":{"max_age":26}}' >sources.json
	run -65 meta-admin status
	unset META_SOURCES
}

@test "status and log show each source's loads, failures and age" {
	on_both check_status
}

check_undo() {
	{ table a 1 x && table b 2; } | pull 1 | meta-load
	edge manual derives hive.dw.a hive.dw.b | meta-load
	meta-reindex
	meta-export >before
	{ table renamed 1 y && table c 3; } | pull 3 >bad
	meta-load bad
	meta-export >after
	run -0 meta-admin undo --dry-run 3
	has "$output" '"op":"rename","source":"hive","urn":"urn:datacenter:tab:hive.dw.a"'
	has "$output" '"load":null,"undoes":3,"added":2,"changed":1,"renamed":1,"deleted":2'
	meta-export | cmp - after
	{ table renamed 1 y && table c 3; } | pull 4 | meta-diff >old-diff

	meta-admin undo 3
	meta-export | cmp - before
	same "$(status_of hive .offset)" 1
	has "$(meta-lineage down hive.dw.a)" hive.dw.b
	run -75 meta-load old-diff
	run -65 meta-admin undo 3
	has "$output" "has been undone, by load 4"
	run -65 meta-admin undo 99

	meta-admin undo 4
	meta-export | cmp - after
	same "$(status_of hive .offset) $(meta-load bad | jq .repeated)" "3 1"
	meta-admin undo 5
	meta-load bad
	meta-export | cmp - after
}

@test "undo takes back facts, renames and the offset, and can be undone" {
	on_both check_undo
}

check_undo_past() {
	{ table a 1 && table b 2; } | pull 1 | meta-load
	{ table a 1 x && table b 2 x; } | pull 2 | meta-load
	{ table a 1 x && table b 2 y; } | pull 3 | meta-load
	{ table a 1 x && table b 2 y; } | pull 4 | meta-load
	run -69 --separate-stderr meta-admin undo 2
	same "$(jq -r 'select(.code) | "\(.code) \(.urn) \(.aspect)"' <<<"$output")" \
		"overwritten urn:datacenter:tab:hive.dw.b schema"
	same "$(meta-query --type tab | jq -r '.aspects.schema.columns[].name' | xargs)" "id id y"
	same "$(status_of hive .offset)" 1
	meta-admin undo 4
	same "$(status_of hive .offset)" 1
	run -69 meta-admin undo 1
	same "$(status_of hive .offset)" null
}

@test "undo leaves what later loads overwrote, and never moves the offset forward" {
	on_both check_undo_past
}

check_move() {
	{ table old 1 x gone && table new 2 x y && table up 3; } | pull 1 | meta-load
	{
		aspect manual hive.dw.old business '{"owner":"王芳"}'
		aspect manual hive.dw.new business '{"tags":["core"]}'
		aspect manual hive.dw.old.x business '{"owner":"a"}'
		aspect manual hive.dw.new.x business '{"owner":"b"}'
		aspect manual hive.dw.old.gone business '{"owner":"c"}'
		aspect wiki hive.dw.old lifecycle '{"days":3}'
		aspect profiler hive.dw.old stats '{"rows":3}'
		edge manual derives hive.dw.up.id hive.dw.old.id
	} | meta-load
	{ table new 2 x y && table up 3; } | pull 2 | meta-load
	run -65 meta-admin move hive.dw.new hive.dw.old
	run -65 meta-admin move hive.dw.old hive.dw.new.x
	run -69 meta-admin move --dry-run hive.dw.old hive.dw.new
	same "$(business new)" '{"tags":["core"]}'

	run -69 --separate-stderr meta-admin move hive.dw.old hive.dw.new
	same "$(jq -r '.code // .moved' <<<"$output" | sort | xargs)" "3 clash no_such_column"
	has "$stderr" '"wiki" will write the old name again'
	same "$(business new) $(business new.x)" '{"owner":"王芳","tags":["core"]} {"owner":"b"}'
	same "$(meta-query hive.dw.new | jq -c '.aspects | [.lifecycle.days, .stats]')" "[3,null]"
	has "$(meta-lineage down hive.dw.up.id)" hive.dw.new.id

	meta-admin move --force hive.dw.old.x hive.dw.new.x
	meta-admin move hive.dw.old.gone hive.dw.new.y
	same "$(business new.x) $(business new.y)" '{"owner":"a"} {"owner":"c"}'
	meta-admin undo 4
	same "$(business new)" '{"tags":["core"]}'
}

@test "move takes a dropped table's curation along, and says what it leaves" {
	on_both check_move
}

@test "move gives curation back to a name that is in use again" {
	table a 1 | pull 1 | meta-load
	aspect manual hive.dw.a business '{"owner":"x"}' | meta-load
	table a_old 1 | pull 2 | meta-load
	{ table a_old 1 && table a 2; } | pull 3 | meta-load
	meta-admin move hive.dw.a_old hive.dw.a
	same "$(business a) $(business a_old)" '{"owner":"x"} null'
}

# A success, 13 failures long ago, and a run of today.
runs() {
	local day state=success
	for day in {10..23}; do
		aspect etl "run:etl.j.$day" run "{\"state\":\"$state\",\"started\":\"2020-01-${day}T00:00:00Z\"}"
		edge etl belongs_to "run:etl.j.$day" job:etl.j
		state=failed
	done
	aspect etl run:etl.j.now run "{\"started\":\"$today\"}"
}

run_names() {
	meta-query --type run | jq -r '.urn | split(".")[-1]' | xargs
}

check_prune_runs() {
	local today
	today=$(date -u +%FT%TZ)
	{ runs && aspect manual run:etl.j.12 business '{"description":"the outage"}'; } | meta-load
	same "$(meta-admin prune --dry-run | jq -c '[.load, .runs]')" "[null,3]"
	meta-admin prune
	same "$(run_names)" "10 12 15 16 17 18 19 20 21 22 23 now"
	same "$(runs | meta-diff | grep -c '"op"')" 0
	same "$(runs | meta-load | jq .added) $(meta-admin prune | jq .runs)" "0 0"
	aspect etl run:etl.j.11 run "{\"started\":\"$today\"}" | meta-load
	meta-admin prune --keep-runs 0
	same "$(run_names)" "11 12 now"
	run -69 meta-admin undo 2
	same "$(run_names)" "11 12 13 14 now"
}

@test "prune removes old runs but the last, and a pull does not bring them back" {
	on_both check_prune_runs
}

check_prune_past() {
	{ table a 1 && table b 2 && table noted 3 && table c 4; } | pull 1 | meta-load
	{ aspect manual hive.dw.noted business '{"owner":"x"}' && edge manual derives hive.dw.a hive.dw.c; } | meta-load
	meta-reindex
	echo '{"kind":"relation","op":"delete","type":"derives","src":"hive.dw.a","dst":"hive.dw.c"}' | meta-load
	{ table renamed 1 x && table c 4; } | pull 2 | meta-load
	{ table renamed 1 x && table c 4; } | pull 3 | meta-load
	meta-export --dormant >before
	same "$(meta-admin prune --history 1d --dead 1d --log 1d | jq -c '[.history, .horizon]')" "[0,0]"
	same "$(meta-admin prune --dead 0 --log 0 | jq -c '[.history > 5, .entities, .log, .horizon]')" \
		"[true,1,3,5]"
	meta-export --dormant | cmp - before
	run -65 meta-admin undo 5
	has "$output" "the history before load 5 has been pruned"
	lacks "$(meta-lineage down hive.dw.a)" hive.dw.c
	same "$(status_of hive '[.state, .offset]')" '["ok",3]'

	{ table renamed 1 x && table noted 5; } | pull 4 | meta-load
	same "$(business noted)" '{"owner":"x"}'
	meta-admin undo 6
	same "$(tables) $(status_of hive .offset)" "c renamed 3"
	same "$(meta-admin prune --dead 0 --dormant --history 0 | jq -c '[.dormant, .entities]')" "[1,1]"
	lacks "$(meta-export --dormant)" noted
}

@test "prune erases the past, keeps dormant curation unless asked, and refuses to go back" {
	on_both check_prune_past
}

@test "prune makes a SQLite store smaller" {
	local size
	aspect manual tag:x business "{\"description\":\"$(seq -s, 100000)\"}" | meta-load
	aspect manual tag:x business '{}' | meta-load
	size=$(stat -c %s "$META_STORE")
	meta-admin prune --history 0
	(($(stat -c %s "$META_STORE") < size - 500000))
}

@test "migrate makes a store, and the other subcommands make none" {
	run -65 meta-admin prune
	run -64 meta-admin prune --runs 90
	run -65 meta-admin undo last
	run -64 meta-admin undo
	[[ ! -e $META_STORE ]]
	same "$(meta-admin migrate)" '{"kind":"summary","of":"migrate","format":1,"revision":0}'
	same "$(meta-admin status)" ""
}

@test "a pull that began before an undo does not move the offset past what was undone" {
	local mode key
	for mode in incremental events; do
		use_store sqlite
		key=.offset
		[[ $mode != events ]] || key=.events_offset
		for n in 1 2 3; do
			table a "$n" | pull "$n" "$mode" |
				jq -c --arg t "2024-06-0${n}T00:00:00Z" 'select(.kind == "begin").started = $t' >"pull$n"
		done
		meta-load pull1 pull2
		meta-admin undo 2
		meta-load pull2
		same "$(status_of hive $key)" 2
		meta-admin undo 4
		run -0 meta-load pull3
		has "$output" "was undone after this batch began"
		same "$(status_of hive $key)" 1
	done
}

@test "undo also takes the id of a batch, as the pull wrote it" {
	mkdir sql
	echo 'CREATE TABLE dw.a (id int);' >sql/a.sql
	meta-pull sql sql --source hive >pulled
	meta-lineage parse pulled | meta-load
	table b 1 | pull 7 | meta-load
	run -65 meta-admin undo b
	has "$output" 'no load has the batch "b"'
	same "$(meta-admin undo b7 | jq .undoes)" 2
	same "$(meta-admin undo "$(head -1 pulled | jq -r .id)" | jq .undoes)" 1
	table c 1 | pull 8 | meta-load
	echo '{"kind":"begin","source":"other","id":"b8"}{"kind":"end","count":0}' | jq -c | meta-load
	run -65 meta-admin undo b8
	has "$output" "loads 5 and 6"
}

# nothing MODE: a batch of hive's that is empty.
nothing() {
	printf '%s\n' "{\"kind\":\"begin\",\"source\":\"hive\",\"mode\":\"$1\"}" '{"kind":"end","count":0}'
}

state_after() {
	nothing "$1" | meta-load >/dev/null
	status_of hive .state | xargs
}

check_trouble_lasts() {
	for n in {1..12}; do table "t$n" "$n"; done | pull 1 | meta-load
	run -65 meta-load < <(nothing incremental | sed '$d')
	same "$(state_after events) $(state_after stale) $(state_after incremental)" "failed failed ok"
	run -65 meta-load < <(nothing events | sed '$d')
	same "$(state_after incremental) $(state_after events)" "failed ok"
	run -69 meta-load < <(table t1 1 | pull 2)
	same "$(state_after events) $(state_after incremental)" "held ok"
	run -69 meta-load < <(table t1 1 | pull 3 targeted)
	same "$(state_after incremental)" held
	has "$(meta-admin status --format prometheus)" 'metapipe_source_held{source="hive"} 1'
	table t1 1 | pull 4 incremental | meta-load --force
	same "$(status_of hive .state)" '"ok"'
}

@test "a load of another kind hides neither a failure nor held deletions" {
	on_both check_trouble_lasts
}

@test "the log of a misspelt source says that it is empty" {
	meta-load <<<'{"kind":"aspect","urn":"a.b.c","aspect":"stats","value":{}}'
	run -0 meta-admin log hvie
	has "$output" 'no load of "hvie"'
}
