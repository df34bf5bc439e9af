#!/usr/bin/env bats
# What a load does to the catalog. store.bats has locks, crashes and formats.
# shellcheck disable=SC2030,SC2031 # it takes the functions between tests for their continuation
load helpers
load fixtures/store/records

# job NAME SRC DST: a job of the source etl, and its one edge.
job() {
	aspect "job:etl.$1" properties '{}'
	relation derives "$2" "$3" "\"builder\":\"job:etl.$1\""
}

check_summary() {
	run -0 --separate-stderr pulled dw.a dw.b
	same "$output" '{"kind":"summary","of":"load","load":1,"added":5,"changed":0,"renamed":0,"deleted":0,"unchanged":0,"problems":0}'
	# shellcheck disable=SC2154 # run sets it
	same "$stderr" "meta-load: made the store $META_STORE"
	listing dw.a//id,x dw.c | batch hive >pull
	same "$(meta-load --dry-run pull | counts)" "added 2 changed 1 deleted 2 unchanged 2"
	same "$(meta-load pull | counts)" "added 2 changed 1 deleted 2 unchanged 2"
	local rows="SELECT (SELECT count(*) FROM mp_aspect), (SELECT count(*) FROM mp_entity)" before
	before=$(store_sql "$rows")
	same "$(meta-load pull | jq -c '[.load, .unchanged]')" "[3,5]"
	same "$(store_sql "$rows")" "$before"
}

@test "the summary counts facts, a dry run changes none, and an unchanged one is not rewritten" {
	on_each_store check_summary
}

@test "a dry run makes no store" {
	same "$(listing dw.a | batch hive | meta-load --dry-run | jq -c '[.load, .added, .dry_run]')" "[null,3,true]"
	[[ ! -e $META_STORE ]]
}

@test "with no store named, the first load makes one in the data folder" {
	unset META_STORE
	run -0 pulled dw.a
	has "$output" "made the store $HOME/.local/share/"
	same "$(ids --type tab)" hive.dw.a
}

@test "each batch and each run of plain records is a revision, and the last record wins" {
	{
		aspect h.d.t stats '{"rows":1}'
		aspect h.d.t stats '{"rows":2}'
		aspect h.d.gone stats '{}'
		aspect h.d.gone stats null '"op":"delete"'
		batch empty </dev/null
		echo '{"kind":"summary","of":"load"}'
		aspect h.d.u stats '{}'
	} >records
	same "$(meta-load records | jq -c '[.load, .added]')" "[3,2]"
	same "$(meta-query | jq -c .aspects.stats.rows | xargs)" "2 null"
}

@test "spelling and unknown fields are no change, and an unknown aspect gets a warning" {
	aspect h.d.t run '{"rows":10,"ended":"2024-06-01T08:00:00+08:00"}' '"note":1' | meta-load
	aspect urn:datacenter:tab:h.d.t run '{ "ended": "2024-06-01T00:00:00Z", "rows": 1e1 }' >again
	same "$(meta-load again | counts)" "unchanged 1"
	has "$(meta-export)" '"note":1'
	run -0 meta-load <(aspect h.d.t busines '{}')
	has "$output" 'warning'
	has "$output" business
}

check_scopes() {
	pulled dw.a dw.b ods.c ods.d
	table dw.a | batch hive | meta-load
	run -0 meta-load <(scope source:hive)
	has "$output" "a scope outside a batch deletes nothing"
	{
		scope source:hive '"deletes":false'
		scope source:hive '"types":["job"]'
		scope db:hive.dw '"only":true'
		echo '{"kind":"scope","under":"source:hive","covers":["stats"]}'
	} | batch hive | meta-load
	scope source:hive | batch other | meta-load
	same "$(ids --type tab)" "hive.dw.a hive.dw.b hive.ods.c hive.ods.d"
	scope source:hive '"include":["dw.*"],"exclude":["*.a"]' | batch hive | meta-load
	same "$(ids --type tab)" "hive.dw.a hive.ods.c hive.ods.d"
	scope hive.ods.c | batch hive | meta-load
	same "$(ids --type tab)" "hive.dw.a hive.ods.d"
	scope db:hive.ods | batch hive | meta-load
	same "$(ids --type tab)" "hive.dw.a"
}

@test "absence deletes only the writer's own facts, and only within a scope" {
	on_each_store check_scopes
}

@test "a scope of tables leaves their partitions alone, and one of partitions the tables" {
	{ table dw.a && aspect partition:hive.dw.a.dt=1 properties '{}'; } | batch hive | meta-load
	{ table dw.a && scope source:hive '"types":["tab"]'; } | batch hive | meta-load
	same "$(ids --type tab,partition)" "hive.dw.a hive.dw.a.dt=1"
	scope hive.dw.a '"types":["partition"]' | batch hive | meta-load
	same "$(ids --type tab,partition)" "hive.dw.a"
}

@test "a scope may hold one origin, and leaves runs alone unless it covers them" {
	{
		relation derives h.d.a h.d.b '"origin":"config"'
		relation derives h.d.a h.d.c '"origin":"sql_parse"'
		aspect run:etl.j.1 properties '{}'
	} | batch etl | meta-load
	scope source:etl '"origin":"config"' | batch etl | meta-load
	same "$(edges) $(ids --type run)" "h.d.a>h.d.c etl.j.1"
	echo '{"kind":"scope","under":"job:etl.j","covers":["run","properties"]}' | batch etl | meta-load
	same "$(ids --type run)" ""
}

# with_problem MEMBERS: loads a pull that lists no table.
with_problem() {
	run -69 meta-load <({ listing && echo "{\"kind\":\"problem\",\"message\":\"no access\"$1}"; } | batch hive)
	has "$output" "no access"
	has "$output" '"problems":1'
}

@test "a problem shields what lies under it, and the load exits 69" {
	pulled dw.a dw.b ods.c
	with_problem ''
	same "$(ids --type tab)" "hive.dw.a hive.dw.b hive.ods.c"
	with_problem ',"urn":"db:hive.DW"'
	same "$(ids --type tab)" "hive.dw.a hive.dw.b"
	with_problem ',"urn":"hive.dw.b"'
	same "$(ids --type tab)" "hive.dw.b"
	with_problem ',"shield":false'
	same "$(ids --type tab)" ""
}

check_guard() {
	pulled dw.t{1..11} ods.t{1..60}
	listing ods.t{1..60} ods.new | batch hive '"id":"second"' | "$1" >pull
	run -69 --separate-stderr meta-load pull
	has "$stderr" "delete 11 of the 11 tables of hive.dw"
	has "$stderr" "--force"
	same "$(counts <<<"$output")" "added 2 unchanged 121 held 22"
	run -69 meta-load pull
	same "$(meta-query --type tab --count | jq .count)" 72
	same "$(meta-load --force pull | jq .deleted)" 22
	same "$(meta-query --type tab --count | jq .count)" 61
	same "$(meta-load --force pull | counts)" "repeated 1"
}

@test "too many deletions wait for --force, and the rest of the pull is applied" {
	on_each_store check_guard cat
}

@test "the guard holds a diff too" {
	on_each_store check_guard meta-diff
}

@test "the guard lets through 10 deletions, or the share that is allowed, and counts jobs too" {
	pulled dw.t{1..10}
	pulled dw.u{1..55}
	pulled dw.u{1..44}
	run -69 pulled dw.u{1..33}
	listing dw.u{1..33} | batch hive | meta-load --max-delete 25
	run -64 meta-load --max-delete 101
	for i in {1..11}; do job "j$i" h.d.a h.d.b; done | batch etl | meta-load
	run -69 meta-load <(scope source:etl | batch etl)
	has "$output" "11 of the 11 jobs of etl"
	same "$(edges | wc -w)" 11
}

check_order() {
	listing dw.a | batch hive '"id":"slow","started":"2024-06-01T01:00:00Z"' >slow
	listing dw.b | batch hive '"id":"fast","started":"2024-06-01T01:00:00.5Z"' >fast
	meta-load fast
	run -75 meta-load --force slow
	has "$output" 'load 1 of "hive" is newer'
	pulled dw.b dw.c
	run -75 meta-load slow
	run -0 meta-load fast
	has "$output" 'the batch "fast" was load 1'
	same "$(ids --type tab)" "hive.dw.b hive.dw.c"
	batch other '"id":"fast","started":"2020-01-01T00:00:00Z"' </dev/null >pull
	same "$(meta-load pull | jq -c '[.load, .repeated]')" "[3,null]"
}

@test "a slow pull does not overwrite a newer one, and the same id loads once" {
	on_each_store check_order
}

@test "--force gets past a load whose clock was ahead" {
	batch hive '"started":"2999-01-01T00:00:00Z"' </dev/null | meta-load
	batch hive '"started":"2024-01-01T00:00:00Z"' </dev/null >pull
	run -75 meta-load pull
	has "$output" --force
	meta-load --force pull
	meta-load pull
}

check_dormant() {
	describe hive.dw.never "too early"
	same "$(ids --type tab)" hive.dw.never
	pulled dw.a//id,x dw.b
	same "$(ids --type tab)" "hive.dw.a hive.dw.b"
	describe hive.dw.a table
	describe hive.dw.a.x column
	relation derives hive.dw.a.x hive.dw.b.id | meta-load
	pulled dw.a dw.b
	same "$(edges)|$(ids hive.dw.a --type field)" "|hive.dw.a.id"
	pulled dw.b
	run -65 meta-query hive.dw.a
	has "$output" "has been deleted"
	run -0 describe hive.dw.a "the table"
	has "$output" "lie dormant"
	pulled dw.a//x dw.b dw.never
	same "$(description hive.dw.a), $(description hive.dw.a.x), $(description hive.dw.never)" \
		"the table, column, too early"
	same "$(edges)" "hive.dw.a.x>hive.dw.b.id"
}

@test "facts about what a source does not list lie dormant, and wake when it does" {
	on_each_store check_dormant
}

@test "a derived aspect keeps no table alive" {
	{ listing dw.v && aspect hive.dw.v parse '{"state":"ok"}'; } | batch hive | meta-load
	pulled
	same "$(ids --type tab)" ""
}

check_job_removal() {
	{ job a h.d.s.x h.d.t.x && job b h.d.s.x h.d.t.x && job c h.d.s.y h.d.u.y; } >records
	relation derives h.d.s.z h.d.t.z '"builder":"job:etl.a","source":"parser"' >>records
	batch etl <records | meta-load
	entity delete job:etl.a | batch etl | meta-load
	same "$(edges)" "h.d.s.x>h.d.t.x@etl.b h.d.s.y>h.d.u.y@etl.c"
	aspect job:etl.c properties null '"op":"delete"' | batch etl | meta-load
	same "$(edges) $(ids)" "h.d.s.x>h.d.t.x@etl.b etl.b h.d.s h.d.t"
	{ job c h.d.s.y h.d.u.y && scope source:etl; } | batch etl | meta-load
	same "$(edges)" "h.d.s.y>h.d.u.y@etl.c"
}

@test "removing a job removes its edges, and no other job's" {
	on_each_store check_job_removal
}

@test "a job written by hand goes with its edges and runs, and later records stand" {
	{ job a h.d.s h.d.t && job b h.d.s h.d.t && relation belongs_to run:etl.a.1 job:etl.a; } | meta-load
	entity delete job:etl.a | meta-load
	same "$(ids) $(edges)" "etl.b h.d.s h.d.t h.d.s>h.d.t@etl.b"
	{ job b h.d.s h.d.u && entity delete job:etl.b && job b h.d.s h.d.v; } | meta-load
	same "$(edges)" "h.d.s>h.d.v@etl.b"
}

check_rename() {
	pulled dw.a/1 dw.b/2
	describe hive.dw.a table
	describe hive.dw.a.id column
	job j hive.dw.a.id hive.dw.b.id | batch etl | meta-load
	same "$(listing ods.c/1 dw.b/2 | batch hive | "$1" | meta-load | counts)" "renamed 1 unchanged 5"
	same "$(description hive.ods.c) $(description hive.ods.c.id)" "table column"
	same "$(ids hive.dw.a hive.dw.a.id)" "hive.ods.c hive.ods.c.id"
	same "$(job j hive.dw.a.id hive.dw.b.id | batch etl | meta-load | counts)" "unchanged 2"
	same "$(edges)" "hive.ods.c.id>hive.dw.b.id@etl.j"
	listing dw.a/3 ods.c/1 dw.b/2 | batch hive | "$1" | meta-load
	same "$(description hive.dw.a) $(description hive.ods.c)" "null table"
}

@test "a rename keeps curation and lineage, and the old name leads there until it is taken" {
	on_each_store check_rename cat
	use_store sqlite
	check_rename meta-diff
}

@test "it is no rename if the old name may still be there, or two tables claim the id" {
	pulled dw.a/1 dw.b/2 dw.c/3
	aspect hive.dw.c stats '{}' | batch hive | meta-load
	same "$({ table ods.a/1 && scope db:hive.ods; } | batch hive | meta-load | counts)" "added 2"
	{ table ods.c/3 && aspect hive.dw.c stats null '"op":"delete"'; } | batch hive >change
	same "$(meta-load change | counts)" "added 2 deleted 1"
	same "$(pulled dw.b1/2 dw.b2/2 | jq .renamed)" 0
}

check_stand_in() {
	pulled dw.old/1 dw.in/2
	describe hive.dw.old first
	aspect hive.dw.old lifecycle '{"days":7}' | meta-load
	describe hive.dw.new second
	job j hive.dw.in.id hive.dw.new.id | batch etl | meta-load
	relation derives hive.dw.in hive.dw.new '"source":"hive"' | meta-load
	listing dw.new/1 dw.in/2 | batch hive | "$1" | meta-load
	same "$(meta-query hive.dw.new | jq -c '.aspects | [.business.description, .lifecycle.days]')" '["second",7]'
	same "$(edges)" "hive.dw.in.id>hive.dw.new.id@etl.j"
	same "$(meta-export --dormant | grep -c business)" 1
}

@test "what others wrote for the new name before a rename joins the table" {
	on_each_store check_stand_in cat
	use_store sqlite
	check_stand_in meta-diff
}

@test "an earlier name of a stand-in is free after the merge" {
	describe hive.dw.draft text
	entity rename hive.dw.new '"from":"hive.dw.draft"' | meta-load
	table dw.old/1 | batch hive | meta-load
	entity rename hive.dw.new '"from":"hive.dw.old"' | batch hive | meta-load
	run -65 meta-query hive.dw.draft
	describe hive.dw.draft other
	same "$(description hive.dw.new) $(description hive.dw.draft)" "text other"
}

@test "a rename that cannot be made is a problem" {
	pulled dw.a dw.b
	run -69 meta-load <(entity rename hive.dw.c '"from":"hive.dw.a"')
	has "$output" "only the source that describes it can"
	run -69 meta-load <(entity rename hive.dw.b '"from":"hive.dw.a","source":"hive"')
	has "$output" "the new name has been another entity's"
	run -69 meta-load <(entity rename hive.dw.c '"from":"hive.dw.x"' | meta-diff)
	has "$output" "no entity of that name"
	same "$(ids --type tab)" "hive.dw.a hive.dw.b"
}

# refused MESSAGE ARGUMENT...: meta-load and meta-diff exit 65, and write nothing but the
# beginning of a broken batch.
refused() {
	local command status
	for command in meta-load meta-diff; do
		status=0
		$command "${@:2}" </dev/null >out 2>errors || status=$?
		same "$status$(sed '1{/^{"kind":"begin"/d}' out)" 65 && has "$(<errors)" "$1" || return
	done
}

@test "bad input is named by file, line and cause, and nothing before it is loaded" {
	local record message
	pulled dw.a
	meta-export >before
	while IFS='|' read -r record message; do
		{ listing | batch hive && echo "$record"; } >bad
		refused "bad:5: $message" bad
	done <<-'END'
		{"kind":"aspect",|invalid JSON
		{"kind":"aspect","urn":"tabel:h.d.t","aspect":"stats","value":{}}|"urn":
		{"kind":"aspect","urn":"h.d.t","aspect":"stats","value":{"rows":"9"}}|"stats.rows": expected a number
		{"kind":"relation","type":"derive","src":"h.d.t","dst":"h.d.u"}|unknown
		{"kind":"scope","under":"source:hive"}|"covers" is missing
		{"kind":"node"}|a record of kind "node" cannot be loaded
		{"kind":"begin","base":["x"]}|"base" must be an object
		{"kind":"begin","format":2}|the batch has format 2
		{"kind":"end","count":0}|"end" without a "begin"
	END
	refused "standard input:1: the input is empty"
	refused "absent: cannot open" absent
	listing | batch hive | sed 2d >miscounted
	refused "miscounted:3: the batch is miscounted" miscounted
	meta-export | cmp - before
}

@test "a batch cut at any byte changes nothing, plain or compressed" {
	local file size cut status
	pulled dw.a
	printf '%s\n%s\n%s' '{"kind":"begin"}' "$(entity delete db:hive.dw '"source":"hive"')" \
		'{"kind":"end","count":1}' >plain
	gzip -n <plain >gz
	zstd <plain >zst
	for file in plain gz zst; do
		size=$(wc -c <$file)
		for ((cut = 0; cut < size; cut++)); do
			status=0
			head -c $cut $file | meta-load 2>/dev/null || status=$?
			[[ $status == 65 ]] || same "$file cut at $cut: $status" 65
		done
	done
	same "$(meta-load gz zst plain | jq -c '[.load, .deleted]')" "[4,2]"
}

@test "a compressed file with a wrong checksum is refused" {
	listing dw.a | batch hive >pull
	{ gzip <pull | head -c -8 && printf '\0\0\0\0' && gzip <pull | tail -c 4; } >bad.gz
	{ zstd <pull | head -c -4 && printf '\0\0\0\0'; } >bad.zst
	refused gzip bad.gz
	refused zstd bad.zst
	[[ ! -e $META_STORE ]]
}

# repeat COUNT CHARACTER
repeat() {
	head -c "$1" /dev/zero | tr '\0' "$2"
}

@test "input past a limit is refused, by meta-check too" {
	aspect h.d.t sql "{\"text\":\"$(repeat $((5 << 20)) x)\"}" >value
	aspect h.d.t stats '{}' "\"note\":\"$(repeat $((512 << 10)) x)\"" >extra
	batch hive "\"note\":\"$(repeat $((512 << 10)) x)\"" </dev/null >begin
	aspect "h.d.$(repeat 2993 x)" stats '{}' >name
	batch "$(repeat 256 x)" </dev/null >writer
	for limit in "value 5 MiB" "extra 512 KiB" "begin 512 KiB" "name 3000 bytes" "writer 255 bytes"; do
		refused "limit of ${limit#* }" "${limit%% *}"
		run -1 meta-check batch "${limit%% *}"
	done
	aspect h.d.t stats "$(repeat 300 '[')" >deep
	refused 200 deep
	run -65 meta-load < <(tr '\0' x </dev/zero)
	has "$output" "32 MiB"
}

check_largest() {
	meta-load largest
	same "$(meta-load largest | counts)" "unchanged 1"
	meta-export | sed -n 2p | cmp - largest
}

@test "every store holds a fact at all of the limits" {
	printf '{"kind":"aspect","source":"%s","urn":"urn:datacenter:field:h.d.%s.%s","aspect":"sql",' \
		"$(repeat 255 s)" "$(repeat 2992 t)" "$(repeat 2994 f)" >largest
	printf '"value":{"text":"%s"},"note":"%s"}\n' \
		"$(repeat $(((5 << 20) - 11)) "'")" "$(repeat $(((512 << 10) - 11)) "'")" >>largest
	on_each_store check_largest
}

@test "a misspelt field or column is loaded, and named with the nearest one" {
	mkdir repo
	echo 'CREATE TABLE d.t (phone STRING, addr STRUCT<city:STRING>)' >repo/ddl.sql
	meta-pull sql repo --source s | meta-load
	run -0 meta-load < <(aspect s.d.t business '{"onwer":"li","colour":"red"}' &&
		aspect s.d.t.phnoe security '{"level":"L3"}' && aspect s.d.t.Phone security '{"level":"L3"}' &&
		relation derives s.d.t.addr.city s.d.t.fax)
	has "$output" 'standard input:1: unknown field "business.onwer"; did you mean "owner"?'
	has "$output" 'field:s.d.t.phnoe lie dormant, as its table has no such column; did you mean "phone"?'
	has "$output" 'field:s.d.t.fax lie dormant'
	same "${#lines[@]}" 4
}

@test "a query that finds nothing fails no later command, and stands for nothing" {
	aspect s.d.t properties '{"location":"/t","format":"orc"}' | meta-load
	aspect s.d.t schema '{"columns":[{"name":"a","type":"int"}]}' | meta-load
	for reader in meta-query meta-show meta-partitions "meta-lineage down" "urn parse" "meta-export ddl"; do
		# shellcheck disable=SC2086 # a command and its words
		same "$(meta-query --where "name = 'none'" | $reader - || echo failed)" ""
	done
	same "$(meta-check lineage - </dev/null | jq '.coverage.tables.total | values')" 0
	meta-set - owner=li </dev/null
	same "$(meta-query --where "owner = 'li'")" ""
}
