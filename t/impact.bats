#!/usr/bin/env bats
load helpers
load fixtures/hms/load

# A repository with one table, d.src, and a job for each way of reading it.
setup() {
	isolate
	mkdir sql
	cat >sql/ddl.sql <<-'END'
		CREATE TABLE d.src (id BIGINT, amount DECIMAL(10,2), flag BOOLEAN, k STRING, spare STRING,
		  addr STRUCT<city:STRING,zip:INT>);
		CREATE TABLE d.other (k STRING, v STRING);
		CREATE TABLE d.sums (id BIGINT, amount DECIMAL(10,2));
		CREATE TABLE d.ids (id BIGINT);
		CREATE TABLE d.final (id BIGINT);
		CREATE TABLE d.copy (k STRING, v STRING);
		CREATE VIEW d.cities AS SELECT addr.city FROM d.src;
	END
	echo 'INSERT INTO d.sums SELECT id, amount FROM d.src WHERE flag' >sql/sums.sql
	echo 'INSERT INTO d.ids SELECT s.id FROM d.src s JOIN d.other o ON s.k = o.k' >sql/ids.sql
	echo 'INSERT INTO d.final SELECT id FROM d.sums' >sql/final.sql
	echo 'INSERT INTO d.copy SELECT * FROM d.other' >sql/copy.sql
}

pull() {
	meta-pull sql sql --source w
}

sync_store() {
	pull 2>/dev/null | meta-lineage parse 2>/dev/null | meta-load >/dev/null 2>&1 || (($? == 69))
}

put() {
	printf '%s\n' "$@" | meta-load >/dev/null 2>&1
}

# The exit status, and each finding as ID:CODE:REASON. The batch must be whole.
verdict() {
	local status=0
	meta-lineage impact "$@" >answer 2>errors || status=$?
	[[ ! -s answer ]] || meta-check batch --reseal answer | tail -1 | jq .count >recount
	[[ ! -s answer ]] || same "$(tail -1 answer | jq .count)" "$(<recount)"
	jq -rs --arg status $status \
		'[$status] + map(select(.kind == "finding") | "\(.urn | sub(".*:w\\."; "")):\(.code):\(.reason)") | join(" ")' answer
}

ddl() {
	echo "$1" >change.sql
	verdict --ddl change.sql "${@:2}"
}

@test "on the demo, a column used only in a WHERE flags its job, and an unused one passes" {
	for engine in sqlite mariadb mysql; do
		use_store $engine
		"$ROOT/scripts/demo/load" >/dev/null 2>&1
		same "$(verdict --drop demo.ods.orders.is_test)" "1 urn:datacenter:job:demo.dwd.orders:breaks:dropped_column"
		same "$(jq -r 'select(.kind == "finding").owner' answer)" trade-team
		same "$(jq -r 'select(.depth == 3 and .owner) | .urn, .owner' answer | xargs)" \
			"urn:datacenter:tab:demo.ads.city_sales finance-team"
		same "$(verdict --drop demo.ods.users.fax)" 0
		same "$(jq -r .kind answer | xargs)" "begin end"
	done
}

@test "only the readers of a column break, and what lies downstream of them follows" {
	sync_store
	same "$(verdict --drop w.d.src.amount)" "1 sums:breaks:dropped_column"
	same "$(jq -r 'select(.kind == "node") | "\(.urn[15:])@\(.depth)"' answer | xargs)" "tab:w.d.sums@1 tab:w.d.final@2"
	same "$(verdict --drop w.d.src.k)" "1 ids:breaks:dropped_column"
	same "$(verdict --drop w.d.src.addr.city)" "1 d.cities:breaks:dropped_column"
	same "$(verdict --drop w.d.src.spare --drop w.d.final.id)" 0
	same "$(verdict --drop w.d.src)" "1 ids:breaks:dropped sums:breaks:dropped d.cities:breaks:dropped"
	same "$(echo w.d.src.flag | verdict --drop -)" "1 sums:breaks:dropped_column"
}

@test "a column that is named and leads nowhere still breaks its job" {
	echo 'INSERT INTO d.ids SELECT id FROM (SELECT id, spare FROM d.src) t' >sql/ids.sql
	sync_store
	same "$(verdict --drop w.d.src.spare)" "1 ids:breaks:dropped_column"
}

@test "statements drop, rename, narrow, add and move columns" {
	sync_store
	same "$(ddl 'ALTER TABLE d.src DROP COLUMN Flag')" "1 sums:breaks:dropped_column"
	same "$(ddl 'USE d; ALTER TABLE src CHANGE k key2 STRING')" "1 ids:breaks:renamed_column"
	same "$(ddl 'ALTER TABLE src CHANGE amount amount DECIMAL(10,4)' --default-db d)" "1 sums:breaks:narrowed_column"
	same "$(ddl 'ALTER TABLE d.src CHANGE amount amount DECIMAL(14,4) COMMENT "元"')" 0
	same "$(ddl 'ALTER TABLE d.src ADD COLUMNS (more INT)')" 0
	same "$(ddl 'ALTER TABLE d.other ADD COLUMNS (more INT)')" "1 copy:breaks:added_column"
	same "$(ddl 'ALTER TABLE d.other CHANGE v v STRING FIRST')" "1 copy:breaks:moved_column"
	same "$(ddl 'ALTER TABLE d.other REPLACE COLUMNS (v STRING, k STRING)')" "1 copy:breaks:moved_column"
	same "$(ddl 'ALTER TABLE d.other REPLACE COLUMNS (k STRING, v STRING)')" 0
	same "$(ddl 'ALTER TABLE d.sums MODIFY id INT' --dialect mysql)" "1 final:breaks:narrowed_column"
}

@test "statements drop, rename and replace tables and databases" {
	echo 'CREATE TABLE e.out AS SELECT id FROM d.final' >sql/out.sql
	sync_store
	same "$(ddl 'DROP TABLE d.sums')" "1 final:breaks:dropped"
	same "$(ddl 'ALTER TABLE d.sums RENAME TO d.totals')" "1 final:breaks:renamed"
	same "$(ddl 'DROP TABLE d.sums; CREATE TABLE d.sums (id BIGINT)')" 0
	same "$(ddl 'DROP TABLE d.sums; CREATE TABLE d.sums (amount DOUBLE)')" "1 final:breaks:dropped_column"
	same "$(ddl 'DROP TABLE IF EXISTS d.scratch; DROP DATABASE IF EXISTS scratch; DROP DATABASE e')" 0
	has "$(ddl 'DROP DATABASE d CASCADE')" "out:breaks:dropped"
	has "$(verdict --drop db:w.d)" "out:breaks:dropped"
}

@test "statements that swap, move or replace are changes too" {
	sync_store
	same "$(ddl 'EXCHANGE TABLES d.ids AND d.final' --dialect clickhouse)" 0
	same "$(ddl 'EXCHANGE TABLES d.ids AND d.other' --dialect clickhouse)" \
		"1 copy:breaks:dropped_column ids:breaks:dropped_column"
	same "$(ddl 'CREATE TABLE d.n (v String); EXCHANGE TABLES d.n AND d.sums' --dialect clickhouse)" \
		"1 final:breaks:dropped_column"
	same "$(ddl 'EXCHANGE TABLES d.sums AND d.nope' --dialect clickhouse)" 65
	same "$(ddl 'ALTER TABLE d.sums SET SCHEMA old' --dialect postgres)" "1 final:breaks:renamed"
	same "$(ddl 'ALTER TABLE d.other ALTER COLUMN v FIRST' --dialect spark)" "1 copy:breaks:moved_column"
	same "$(ddl 'ALTER TABLE d.other ALTER COLUMN v AFTER k' --dialect spark)" 0
	same "$(ddl 'ALTER TABLE d.src ALTER COLUMN addr.zip TYPE TINYINT' --dialect spark)" 65
	same "$(ddl 'ALTER TABLE d.src DROP COLUMN spare, DROP COLUMN flag')" "1 sums:breaks:dropped_column"
	same "$(ddl 'CREATE OR REPLACE TABLE d.sums (id BIGINT); DROP TABLE d.sums')" "1 final:breaks:dropped"
	same "$(ddl 'CREATE TABLE d.scratch (id BIGINT); DROP TABLE d.scratch')" 0
	echo 'CREATE TABLE e.out AS SELECT id FROM d.final' >sql/out.sql
	sync_store
	has "$(ddl 'ALTER SCHEMA d RENAME TO dd' --dialect postgres)" "out:breaks:dropped"
	has "$(ddl 'RENAME DATABASE d TO dd' --dialect clickhouse)" "out:breaks:dropped"
}

@test "a change that cannot be understood is an error, never a pass" {
	sync_store
	same "$(ddl 'ALTER TABLE d.srcs DROP COLUMN k')" 65
	has "$(<errors)" 'change.sql:1: unknown table "d.srcs"; did you mean urn:datacenter:tab:w.d.src'
	same "$(ddl 'DROP TABLE d.srcs')$(ddl 'DROP DATABASE dd')" 6565
	same "$(ddl 'ALTER TABLE d.src DROP COLUMN nope')$(ddl '-- nothing')" 6565
	same "$(ddl $'\nALTER TABEL d.src DROP COLUMN k')" 65
	has "$(<errors)" "change.sql:2:"
	# shellcheck disable=SC2016
	same "$(ddl 'DROP TABLE ${db}.src')" 65
	same "$(verdict --drop w.d.src.flags)$(verdict --ddl absent.sql)$(verdict </dev/null)" 656565
	same "$(pull | sed '$d' | verdict)" 65
}

@test "IF EXISTS hides no wrong default, and a pass over nothing says so" {
	sync_store
	same "$(ddl 'DROP TABLE IF EXISTS src')$(ddl 'DROP TABLE IF EXISTS src' --default-db dd)" 6565
	has "$(<errors)" "give --default-db"
	same "$(ddl 'DROP TABLE IF EXISTS d.src' --default-source ww)" 65
	has "$(ddl 'DROP TABLE IF EXISTS src' --default-source w --default-db D)" "1 ids:breaks:dropped"
	same "$(ddl 'DROP TABLE IF EXISTS srcs' --default-db d)" 0
	has "$(<errors)" 'no table "d.srcs"'
	same "$(pull | verdict)" 0
	has "$(<errors)" "changes nothing"
	echo 'INSERT INTO d.ids SELECT absent FROM d.src' >sql/new.sql
	same "$(pull | meta-lineage parse 2>/dev/null | verdict)" 69
	has "$(<errors)" "reports 1 problem"
}

@test "a diff, its pull, and the diff after its load give one verdict" {
	sync_store
	sed -i 's/ flag BOOLEAN,//; s/CREATE TABLE d.other (k STRING/&, new INT/' sql/ddl.sql
	pull >pull.ndjson
	meta-diff pull.ndjson >diff.ndjson
	wanted="1 copy:breaks:added_column sums:breaks:dropped_column"
	same "$(verdict <diff.ndjson)" "$wanted"
	same "$(verdict pull.ndjson)" "$wanted"
	same "$(meta-lineage parse pull.ndjson 2>/dev/null | verdict)" "$wanted"
	meta-load diff.ndjson >/dev/null
	same "$(verdict diff.ndjson)" "$wanted"
	has "$(<errors)" "judged against the catalog before that"
	same "$(jq -c 'del(.id)' diff.ndjson | verdict)" 75
}

@test "a job that is mended or removed in the same change is not at risk" {
	sync_store
	sed -i 's/ flag BOOLEAN, k STRING,//' sql/ddl.sql
	sed -i 's/ WHERE flag//' sql/sums.sql
	rm sql/ids.sql
	same "$(pull | meta-lineage parse | meta-diff | verdict)" 0
	same "$(pull | verdict)" "1 sums:breaks:dropped_column"
}

@test "a job with new SQL is judged by that SQL" {
	sync_store
	cp -r sql before
	echo '-- only a comment' | tee -a sql/sums.sql >>sql/copy.sql
	sed -i 's/(id BIGINT, amount DECIMAL(10,2), flag/(id BIGINT, amount INT, flag/' sql/ddl.sql
	sed -i 's/d.other (k STRING, v STRING/d.other (v STRING, k STRING/' sql/ddl.sql
	echo 'INSERT INTO d.final SELECT amount FROM d.src' >sql/final.sql
	same "$(pull | meta-lineage parse | meta-diff | verdict)" \
		"1 copy:breaks:moved_column final:breaks:narrowed_column sums:breaks:narrowed_column"
	has "$(pull | verdict)" final:unknown:narrowed_column

	# The job is parsed apart from the change, against the columns of today.
	cp before/* sql
	echo '-- only a comment' >>sql/sums.sql
	pull | meta-lineage parse >jobs.ndjson
	echo '{"kind":"aspect","source":"w","urn":"w.d.src","aspect":"schema","value":{"columns":[]}}' >schema.ndjson
	has "$(verdict schema.ndjson jobs.ndjson)" sums:breaks:dropped_column
}

@test "a new job that reads a column which the same change drops is a finding" {
	sync_store
	sed -i 's/ spare STRING,//' sql/ddl.sql
	echo 'INSERT INTO d.ids SELECT spare FROM d.src' >sql/late.sql
	echo 'INSERT INTO d.ids SELECT id FROM d.src' >sql/fine.sql
	pull | { meta-lineage parse 2>/dev/null || true; } >change.ndjson
	same "$(verdict change.ndjson)" "1 late:unknown:dropped_column"
	run -1 meta-lineage impact change.ndjson --format tree
	has "$output" "job:w.late: w.d.src.spare is dropped"
}

@test "a job whose output the catalog lacks still reads its inputs" {
	sync_store
	put '{"kind":"relation","type":"derives","src":"w.d.src.spare","dst":"w.d.ids.gone","builder":"job:etl.hand"}'
	echo '{"kind":"aspect","source":"etl","urn":"job:etl.ctas","aspect":"sql","value":
		{"text":"CREATE TABLE tmp.x AS SELECT spare FROM d.src","default_source":"w"}}' |
		jq -c . | meta-lineage parse | meta-load >/dev/null 2>&1
	same "$(verdict --drop w.d.src.spare | sed 's/urn:datacenter:job://g; s/:dropped_column//g')" \
		"1 etl.ctas:breaks etl.hand:breaks"
}

@test "a parse speaks only for the tables and the text that it has read" {
	sync_store
	put '{"kind":"relation","type":"consumes","src":"job:w.final","dst":"w.d.src","source":"cron"}'
	same "$(verdict --drop w.d.src.spare)" "1 final:unknown:dropped_column"
	put '{"kind":"relation","type":"derives","src":"w.d.src.id","dst":"w.d.final.id","builder":"job:w.final"}'
	same "$(verdict --drop w.d.src.spare)" 0
	echo 'INSERT INTO d.final SELECT spare FROM d.src' >sql/final.sql
	pull | meta-load >/dev/null
	same "$(verdict --drop w.d.src.spare)" "1 final:unknown:dropped_column"
}

@test "a schema from a new writer is a change, unless the table's own source outranks it" {
	sync_store
	schema='{"kind":"aspect","urn":"w.d.sums","aspect":"schema","value":{"columns":[{"name":"amount"}]}}'
	same "$(verdict <<<"$schema")" "1 final:breaks:dropped_column"
	same "$(jq -c '.source = "spark"' <<<"$schema" | verdict)" 0
}

@test "a script is followed through IF NOT EXISTS and through new names" {
	sync_store
	same "$(ddl $'CREATE TABLE IF NOT EXISTS d.sums (id BIGINT);\nDROP TABLE d.sums')" "1 final:breaks:dropped"
	same "$(ddl $'ALTER TABLE d.sums RENAME TO d.old;\nCREATE TABLE d.sums (id BIGINT);\nDROP TABLE d.old')" 0
	same "$(ddl 'ALTER TABLE d.sums RENAME TO d.old; DROP TABLE d.old')" "1 final:breaks:renamed"
}

@test "a finding's owner may be given by a relation" {
	sync_store
	put '{"kind":"relation","type":"owned_by","src":"job:w.sums","dst":"user:amy"}'
	same "$(verdict --drop w.d.src.flag)" "1 sums:breaks:dropped_column"
	same "$(jq -r 'select(.kind == "finding").owner' answer)" amy
}

@test "a table written by hand is dropped with its schema, and not with its tags" {
	put '{"kind":"aspect","urn":"w.d.a","aspect":"schema","value":{"columns":[{"name":"x"}]}}' \
		'{"kind":"aspect","urn":"w.d.a","aspect":"business","value":{"tags":["t"]}}' \
		'{"kind":"relation","type":"derives","src":"w.d.a.x","dst":"w.d.b.x","builder":"job:w.j"}'
	same "$(echo '{"kind":"aspect","op":"delete","urn":"w.d.a","aspect":"business"}' | verdict)" 0
	same "$(echo '{"kind":"aspect","op":"delete","urn":"w.d.a","aspect":"schema"}' | verdict)" "1 j:breaks:dropped"
	same "$(echo '{"kind":"aspect","urn":"w.d.a","aspect":"schema","value":{"columns":[]}}' | meta-diff | verdict)" \
		"1 j:breaks:dropped_column"
}

@test "a jar, a report and a run that read the table are unknown" {
	sync_store
	put '{"kind":"relation","type":"consumes","src":"job:w.jar","dst":"w.d.src","source":"cron"}' \
		'{"kind":"aspect","urn":"job:w.jar","aspect":"properties","value":{},"source":"w"}' \
		'{"kind":"relation","type":"derives","src":"w.d.src","dst":"w.d.ids","builder":"job:spark.app"}' \
		'{"kind":"relation","type":"consumes","src":"report:bi.daily","dst":"w.d.src"}' \
		'{"kind":"relation","type":"consumes","src":"run:ol.task.1","dst":"w.d.src"}' \
		'{"kind":"relation","type":"defines","src":"w.d.src.amount","dst":"metric:bi.gmv"}'
	same "$(verdict --drop w.d.src.spare | sed 's/urn:datacenter://g; s/:dropped_column//g')" \
		"1 job:spark.app:unknown jar:unknown report:bi.daily:unknown run:ol.task.1:unknown"
	has "$(verdict --drop w.d.src.spare --allow-unknown)" "0 "
	has "$(verdict --drop w.d.src.amount --allow-unknown)" "1 sums:breaks:dropped_column urn:datacenter:metric:bi.gmv:breaks"
	same "$(ddl 'ALTER TABLE d.src CHANGE k k STRING COMMENT "no harm"')" 0
}

@test "a script that has never parsed is found by the table's name" {
	echo 'INSERT INTO d.ids SELECT id FROM D.Src WHERE WHERE' >sql/broken.sql
	echo 'INSERT INTO d.ids SELECT id FROM elsewhere.src, d.src_too WHERE WHERE' >sql/unrelated.sql
	# shellcheck disable=SC2016
	echo 'INSERT INTO d.ids SELECT id FROM ${db}.src' >sql/unbound.sql
	echo 'INSERT INTO d.ids SELECT id FROM d.final -- was d.src' >sql/sound.sql
	sync_store
	same "$(verdict --drop w.d.src.spare)" "1 broken:unknown:dropped_column unbound:unknown:dropped_column"
	has "$(<answer)" "its SQL does not parse"
}

@test "SQL that was loaded without its parse is unknown until it is parsed" {
	sync_store
	echo 'INSERT INTO d.final SELECT id FROM d.src WHERE spare > 0' >sql/final.sql
	pull | meta-load >/dev/null
	same "$(verdict --drop w.d.src.spare)" "1 final:unknown:dropped_column"
	meta-lineage parse --stale | meta-load >/dev/null
	same "$(verdict --drop w.d.src.spare)" "1 final:breaks:dropped_column"
}

@test "a rename in a metastore breaks the views that use the old name" {
	use_server mariadb
	database=$(new_metastore)
	meta-pull hms "$(database_url "$database")" --source w | meta-lineage parse | meta-load >/dev/null
	sql "$database" -e "UPDATE TBLS SET TBL_NAME = 'orders_v2' WHERE TBL_NAME = 'orders'"
	has "$(meta-pull hms "$(database_url "$database")" --source w | meta-diff | verdict)" "1 dw.big_orders:breaks:renamed"
	has "$(<answer)" "w.dw.orders is renamed to w.dw.orders_v2, and it reads that"
	sql "$database" -e "UPDATE TBLS SET VIEW_ORIGINAL_TEXT = 'SELECT * FROM dw.orders_v2',
		VIEW_EXPANDED_TEXT = REPLACE(VIEW_EXPANDED_TEXT, 'orders', 'orders_v2') WHERE TBL_NAME = 'big_orders'"
	lacks "$(meta-pull hms "$(database_url "$database")" --source w | meta-lineage parse | verdict)" big_orders
}

@test "a picture shows the findings and what hangs on them" {
	sync_store
	run -1 --separate-stderr meta-lineage impact --drop w.d.src.flag --format tree
	same "$output" "job:w.sums [breaks: w.d.src.flag is dropped, and it reads that]
└── w.d.sums  (produces)
    └── w.d.final  (job:w.final)"
	same "$(meta-lineage impact --drop w.d.src.spare --format csv)" urn,type,depth,note
}

@test "a change that is read only in part does not pass, unless that is allowed" {
	echo 'INSERT INTO d.ids SELCT 1' >sql/broken.sql
	sync_store
	branch() {
		pull 2>/dev/null | meta-lineage parse 2>/dev/null >change || true
		verdict change "$@"
	}
	same "$(branch)" 0
	echo 'INSERT INTO d.final SELECT di FROM d.sums' >sql/final.sql
	same "$(branch) $(branch --allow-unknown)" "69 0"
	echo 'INSERT INTO d.final SELECT id FROM d.sums' >sql/final.sql
	sed -i 's/d.other (k STRING, v STRING)/d.other (k STRING，w STRING)/' sql/ddl.sql
	same "$(branch)" 69
	same "$(verdict --drop - </dev/null)" 65
}

# shellcheck disable=SC2016 # the variables are SQL's
@test "a variable that stands for a test, or ends a table's name, leaves a read unknown" {
	echo 'INSERT INTO d.ids SELECT id FROM d.src WHERE id BETWEEN 1 AND ${last}' >sql/value.sql
	sync_store
	same "$(verdict --drop w.d.src.spare)" 0
	echo 'INSERT INTO d.ids SELECT id FROM d.src WHERE id > 1 AND ${more}' >sql/test.sql
	echo 'INSERT INTO d.ids SELECT id FROM d.fin${end}' >sql/end.sql
	echo 'INSERT INTO d.ids SELECT id FROM e.${name}' >sql/elsewhere.sql
	sync_store
	same "$(verdict --drop w.d.src.spare)" "1 test:unknown:dropped_column"
	same "$(verdict --drop w.d.final)" "1 end:unknown:dropped"
	for sql in 'SELECT 1 FROM t WHERE NOT (${c})' 'SELECT 1 FROM t JOIN t u ON ${c}' 'DELETE FROM t WHERE ${c}'; do
		run -69 meta-lineage explain <<<"CREATE TABLE t (a INT); $sql"
		has "$output" unbound_variable
	done
	meta-lineage explain --dialect postgres <<<'CREATE TABLE t (a INT); SELECT 1 FROM t WHERE $1 OR a > 1'
	meta-lineage explain --dialect clickhouse <<<'CREATE TABLE t (a INT); SELECT 1 FROM t WHERE {all:Bool} OR a > 1'
}

@test "a view's * is not shifted by a new column" {
	echo 'CREATE VIEW d.whole AS SELECT * FROM d.final' >sql/whole.sql
	sync_store
	same "$(ddl 'ALTER TABLE d.final ADD COLUMNS (x INT); COMMENT ON TABLE d.gone IS '"'x'")" 0
	same "$(verdict --drop w.d.final.id)" "1 d.whole:breaks:dropped_column"
}

@test "a loaded batch is not judged against history that has been pruned" {
	pull >first
	meta-load first >/dev/null
	meta-set w.d.src owner=li >/dev/null
	meta-admin prune --history 0 >/dev/null
	same "$(verdict first)" 65
	has "$(<errors)" "has been pruned"
}
