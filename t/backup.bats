#!/usr/bin/env bats
# meta-export --history and its load. formats.bats checks what a moved store answers.
# shellcheck disable=SC2030,SC2031 # it takes the functions between tests for their continuation
load helpers
load fixtures/store/records
load fixtures/faults/trials

setup_file() {
	make_inputs 1
	export META_STORE=$BATS_FILE_TMPDIR/store.db
	{
		listing dw.a/1 dw.b/2 | batch hive
		relation derives hive.dw.a.id hive.dw.b.id
		listing dw.c/1/id,x | batch hive
	} | meta-load
	meta-export --history >"$BATS_FILE_TMPDIR/history"
}

setup() {
	isolate
	cp "$BATS_FILE_TMPDIR/history" .
}

@test "awkward names and values, and the deepest ones, come through each engine unchanged" {
	local name deep
	deep=$(printf '[%.0s' {1..199})$(printf ']%.0s' {1..199})
	for name in a A a%20 订单 😀 a%2Eb "it's" '?' %25 "\\\\" $'e\xcc\x81'; do
		aspect "pg.db.$name" business "{\"description\":\"$name \\u0000\\n'); --\",\"n\":[1.50e30,-0.0,12345678901234567890]}" '"from":1,"to":[]'
		aspect "partition:pg.db.t.k=$name" stats '{}'
		relation derives "pg.db.a.$name" "pg.db.$name" "\"source\":\"$name\",\"fields\":\"{\",\"lies_with\":0"
	done >records
	relation derives pg.db.x pg.db.y "\"deep\":$deep" >>records
	aspect pg.db.x stats '{}' "\"deep\":$deep" >>records
	meta-load records
	meta-export >facts
	meta-export --history | gzip >backup.gz
	use_store mysql
	meta-load backup.gz
	meta-export --history | meta-load --store back.db
	meta-export --history --store back.db | cmp - <(zcat backup.gz)
	meta-export --store back.db | cmp - facts
	same "$(meta-load --store back.db records | counts)" "unchanged 35"
}

@test "the same history again does nothing, and a store with other loads refuses it" {
	same "$(meta-load --dry-run history | counts)" "added 7"
	[[ ! -e $META_STORE ]]
	same "$(meta-load history | jq -c '[.load, .added]')" '[3,7]'
	same "$(meta-load history | counts)" "repeated 1"
	run -65 meta-load <(sed s/dw.c/dw.d/ history)
	has "$output" "only into an empty store, and $META_STORE is not empty"
	describe hive.dw.c text
	run -65 meta-load history
	has "$output" "has had other loads since"
	same "$(description hive.dw.c)" text
}

@test "a history that is cut short, miscounted, inconsistent or not alone makes no store" {
	local edit message
	while IFS='|' read -r edit message; do
		run -65 meta-load <(sed -E "$edit" history)
		has "$output" "$message"
	done <<-'CASES'
		$d|is cut short
		/aspect_version.*"from":3/d|is miscounted
		1i{"kind":"aspect","urn":"s.d.t","aspect":"stats","value":{}}|:2: a history must be the only input
		$a{"kind":"begin"}|a history must be the only input
		1s/"load":3/"load":4/|lacks some of the loads from 1 to 4
		1s/"load":3/"load":2/|it names load 3, and the history ends at load 2
		2s/entity_version/aspect/|:2: a history has no record of kind "aspect"
		2s/"from":1/"from":1.5/|"from" must be a whole number
		2s/"from":1/"from":2/|:3: the record is out of order
		/entity_version/s/"to":3,//|holds at the same time as an earlier version
		/aspect_version/s/"to":3,//|holds at the same time as an earlier version
		/entity_version.*"from":3/s/dw.c/dw.b/|another entity has the same name
		s/tab:hive.dw.c/tab:hive.c/|the ID of a tab is
		s/"dst":3/"dst":9/|there is no entity 9 at load 2
		s/"dst":3/"dst":1/|entity 1 is no table
		s/field:id/field:/|"src_part"
		s/\{"name":"x"\}/{}/|"schema.columns": item 2: "name" is missing
		s/"origin":"manual"/&,"fields":{"confidence":2}/|"confidence" must be a number from 0 to 1
		/stamp_version/s/manual/other/|facts of "manual", and no stamp
	CASES
	[[ ! -e $META_STORE ]]
}

@test "filters refuse a history, and so does the load after them" {
	local filter
	for filter in meta-diff "meta-lineage parse" "meta-check batch" "meta-check batch --reseal"; do
		run -65 bash -c "$filter <history 2>said | meta-load; exit \$((PIPESTATUS[0] & PIPESTATUS[1]))"
		has "$(<said)" "history, which only meta-load takes"
	done
	[[ ! -e $META_STORE ]]
}

@test "the past is not held to today's dictionary" {
	echo '{"types":{"model":{"id":"NAME"}},"relations":{"trains":{}}}' >then.json
	echo '{"aspects":{"business":{"fields":{"steward":{"type":"number"}}}}}' >now.json
	{ aspect model:a%2Eb business '{"steward":"li"}' && relation trains s.d.t model:a%2Eb; } |
		META_DICTIONARY=then.json meta-load
	meta-export --history >history
	META_DICTIONARY=now.json run -0 meta-load --store copy.db history
	has "$output" 'lacks the type "model"'
	has "$output" 'lacks the type "trains"'
	meta-export --history --store copy.db | cmp - history
}

@test "indexes that lie where a history is restored are not taken for its own" {
	meta-load history
	relation derives hive.dw.c s.d.first | meta-load
	meta-reindex
	meta-export --history | sed s/s.d.first/s.d.other/ >edited
	rm "$META_STORE"
	meta-load edited
	same "$(meta-lineage down hive.dw.c | jq -r .urn)" urn:datacenter:tab:s.d.other
	same "$(meta-search other | jq -r .urn)" urn:datacenter:tab:s.d.other
}

@test "only an administrator exports or restores a history, and who restores one becomes one" {
	use_store mariadb
	local user=${META_STORE##*/} root=$META_STORE
	sql -e "CREATE USER $user; GRANT ALL ON $user.* TO $user; GRANT ALL ON ${user}_copy.* TO $user"
	meta-grant "GRANT ALL ON *.* TO $user"
	run -77 meta-load --store "${root/root@/$user@}" history
	has "$output" "may not restore a history"
	meta-load history
	run -77 meta-export --history --store "${root/root@/$user@}"
	lacks "$output" '"kind"'
	META_STORE=${root/root@/$user@}_copy
	meta-export --history --store "$root" | meta-load
	same "$(meta-grant 'SHOW ALL GRANTS' | jq -r 'select(.grantable).grantee' | xargs)" "root $user"
	sql -e "DROP USER $user"
}

# check_killed ENGINE STEPS NUMBER: long/faults.bats tries many other moments.
check_killed() {
	begin_with "$1"
	meta-admin migrate
	meta-export --history >empty
	run -137 with_fault kill "${@:2}" meta-load history
	meta-export --history | cmp - empty
	meta-load history
	meta-export --history | cmp - history
}

@test "a restore that is killed as it commits shows nothing, and the same again finishes it" {
	cp "$BATS_FILE_TMPDIR/store.db" .
	run -65 meta-load <<<'{"kind":"begin","source":"hive"}'
	meta-grant "GRANT ALL ON *.* TO root WITH GRANT OPTION"
	meta-export --history >history
	has "$(<history)" '"kind":"failure"'
	check_killed sqlite 'write *-wal' 9
	check_killed mariadb 'send COMMIT*' 1
}

@test "an export is of one moment, whatever is loaded and pruned while it waits for its reader" {
	use_store mariadb
	{ many 1500 1 && relation derives s.d.a s.d.b && entity delete s.d.c | batch s; } | meta-load
	relation derives s.d.a s.d.b '"op":"delete"' | meta-load
	meta-export --history >before
	meta-export --history | {
		read -r first
		describe s.d.a text >&2
		meta-admin prune --history 0 --dead 0 --log 0 >&2
		echo "$first" && cat
	} | cmp - before
}
