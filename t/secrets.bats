#!/usr/bin/env bats
# A password is planted in each way that it can come in, and sought in all that is written.
# t/https.bats has the servers that repeat it, and each scheduler's tests its connections.
# shellcheck disable=SC2016 # the scripts' own variables

load helpers
load guards

setup() {
	isolate
	mkdir in out
	export META_STORE=$PWD/out/store.db HOME=$PWD/out/home no_proxy='*'
}

teardown() {
	stop_mocks
}

# Runs a command that may fail, and keeps what it writes.
try() {
	"$@" >>out/records 2>>out/messages </dev/null || true
}

# take KIND LOCATION SOURCE [OPTION...]: pulls, parses and loads.
take() {
	meta-pull "$1" "$2" --source "${@:3}" >out/"$3" 2>>out/messages || same $? 69
	meta-lineage parse out/"$3" 2>>out/messages | tee -a out/records | meta-load &>>out/messages || same $? 69
}

nothing_leaked() {
	[[ -s out/messages ]]
	run -1 grep -rao '.\{0,70\}hunter2.\{0,20\}' out
}

@test "in a mistyped address or argument" {
	local kinds=(hms mysql postgres clickhouse http sql lake kafka events csv airflow dbt openlineage) i=0
	for address in 'mysql://etl:hunter2@127.0.0.1:99999/d' 'mysql:/etl:hunter2@127.0.0.1:0/d' \
		'etl:hunter2@127.0.0.1:0/d' 'etl:hunter2@tcp(127.0.0.1:0)/d' 'ftp://etl:a hunter2@127.0.0.1:0/d' \
		'ftp://etl:12/hunter2@127.0.0.1:0/d' 'jdbc:mysql://127.0.0.1:0/d?user=etl&password=hunter2' \
		'jdbc:oracle:thin:etl/hunter2@127.0.0.1:0' "ftp://etl:hunter2$(printf %01200d 0)@127.0.0.1:0/d"; do
		# Each address meets every third kind.
		for ((k = i++ % 3; k < ${#kinds[@]}; k += 3)); do
			try meta-pull "${kinds[k]}" "$address" --source s
		done
		try meta-pull "$address"
		try meta-query --store "$address"
		try urn parse "$address"
	done
	run -64 meta-load --store etl:hunter2@127.0.0.1:0 <<<'{"kind":"aspect","urn":"a.b.c","aspect":"stats","value":{}}'
	has "$output" "is no URL"
	try meta-pull hms x --password hunter2
	try meta-pull hms x --password=hunter2
	try meta-pull hms x -phunter2
	try meta-pull hms x --source s --password-env hunter2
	try "$ROOT/scripts/meta-sync" -phunter2
	try "$ROOT/scripts/meta-sync" -store=mysql://etl:hunter2@127.0.0.1:0/d
	nothing_leaked
}

@test "in the registry, the environment and option files, for a source and for the store" {
	use_server mariadb
	local database user=u$RANDOM$RANDOM store
	database=$(new_database)
	store=$(new_database)
	sql -e "CREATE USER $user IDENTIFIED BY 'hunter2'; GRANT ALL ON $database.* TO $user;
		GRANT ALL ON $store.* TO $user; CREATE TABLE $database.t (id int)"
	start_mock web.py in/web.log -
	cat >in/sources.json <<-EOF
		{"a": {"kind": "mysql", "location": "mysql://$user:hunter2@127.0.0.1:$PORT/$database"},
		 "b": {"kind": "mysql", "location": "mysql://$user@127.0.0.1:$PORT/$database", "password_env": "SECRET"},
		 "c": {"kind": "hms", "location": "mysql://$user:hunter2-wrong@127.0.0.1:$PORT/$database"},
		 "d": {"kind": "http", "location": "http://127.0.0.1:$MOCK_PORT/x?api_key=hunter2", "token_env": "SECRET"},
		 "e": {"kind": "exec", "location": "$PWD/in/connector", "password_env": "SECRET"}}
	EOF
	# It sees the command lines of all that runs for it, its own too.
	cat >in/connector <<-'EOF'
		#!/bin/bash
		for ((pid = $$; pid != TEST_PID; pid = $(cut -d' ' -f4 /proc/$pid/stat))); do
			tr '\0' ' ' </proc/$pid/cmdline >>out/commands
		done
		echo "cannot log in with $SECRET" >&2
		exit 1
	EOF
	chmod +x in/connector
	export SECRET=hunter2 TEST_PID=$BASHPID META_SOURCES=in/sources.json
	META_STORE=mysql://$user:hunter2@127.0.0.1:$PORT/$store
	try "$ROOT/scripts/meta-sync" --verbose
	try meta-pull e --store "$META_STORE"
	has "$(<out/commands)" "--store mysql://$user:***@"
	has "$(<out/messages)" "cannot log in with ***"
	meta-query --type tab --count >>out/records
	try meta-admin status
	try meta-admin log
	try meta-query --store "${META_STORE/hunter2/hunter2-wrong}"
	mariadb-dump --no-defaults -h127.0.0.1 -P"$PORT" -uroot "$store" >out/dump
	grep -q "b.$database.t" out/dump
	for entry in '"password": "hunter2"' '"events": "kafka://etl:hunter2@127.0.0.1:0/t"' '"x": hunter2' \
		'"aliases": ["jdbc:mysql://h/d?password=hunter2", 1]'; do
		echo "{\"a\": {\"kind\": \"mysql\", $entry}}" >in/sources.json
		try meta-admin sources
	done
	unset META_SOURCES
	mkdir in/home
	printf '[client]\npassword hunter2\npassword="hunter2\nssl-mode=x\n' >in/home/.my.cnf
	HOME=$PWD/in/home try meta-query
	nothing_leaked
}

@test "in a URL in a comment, a default or a view" {
	use_server mariadb
	local database url='jdbc:mysql://db1/d?user=etl&password=hunter2'
	database=$(new_database)
	sql "$database" -e "CREATE TABLE t (a varchar(99) CHARSET utf8mb4 DEFAULT '$url' COMMENT '来自ftp://etl:hunter2@h/a，pass=1')
		COMMENT 'from $url'; CREATE VIEW v AS SELECT a FROM t WHERE a <> '$url'"
	take mysql "$(database_url "$database")" s
	has "$(meta-query "s.$database.t.a")" '来自ftp://etl:***@h/a，pass=1'
	has "$(meta-lineage up "s.$database.v.a")" "field:s.$database.t.a"
	lacks "$(meta-pull mysql "$(database_url "$database")" --source s --incremental)" :tab:
	meta-check source mysql "$(database_url "$database")" --source s >>out/records
	nothing_leaked
}

@test "in a URL in an event, while an offset and the end of a comment stay whole" {
	echo '{"kind":"aspect","urn":"s.d.t","aspect":"properties","value":{"description":"ftp://etl:hunter2@h/a"}}' >in/feed
	take events in/feed s
	has "$(meta-query s.d.t)" 'ftp://etl:***@h/a'
	echo '{"kind":"end","offset":"https://h/changes?delta_token=7"}' >in/answer
	has "$(meta-pull exec cat --arg in/answer --source app)" 'delta_token=7'
	mkdir in/repo
	echo 'CREATE TABLE d.a (x INT); CREATE TABLE d.b (x INT);
		/* http://wiki/p?token=hunter2*/ INSERT INTO d.b SELECT x FROM d.a' >in/repo/job.sql
	take sql in/repo r
	has "$(meta-lineage up r.d.b.x)" field:r.d.a.x
	nothing_leaked
}

SCRIPT="-- was jdbc:mysql://db1/d?user=etl&password=hunter2
/* password=hunter2*/
SET spark.jdbc.url=jdbc:mysql://db1/d?user=etl&password=hunter2;
SET hivevar:db_password=hunter2;
ADD JAR s3a://id:hunter2@bucket/udf.jar;
!connect jdbc:hive2://hs2:10000 etl hunter2
;
!mysql -uetl -phunter2 -e 'select 1';
CREATE USER etl IDENTIFIED BY 'hunter2';
CREATE TABLE d.j (x INT, password STRING) USING jdbc
OPTIONS (url 'jdbc:oracle:thin:etl/hunter2@db1:1521', password 'hunter2', dsn 'host=db1 password=hunter2');
CREATE TABLE d.k (x INT) LOCATION 's3a://id:hunter2@bucket/k';
SELECT mysql('db1:3306', 'd', 't', 'etl', 'hunter2'), f(password => 'hunter2');
INSERT INTO d.k SELECT a.x FROM d.j a JOIN d.j b ON a.password = b.password;"

@test "in scripts, job files, logs and events, and then in the store, the indexes, the exports and the site" {
	mkdir in/repo in/datax
	echo "$SCRIPT" >in/repo/job.sql
	cat >in/repo/run.sh <<-'EOF'
		URL='jdbc:mysql://db1/d?password=hunter2'; export MYSQL_PWD=hunter2
		sqoop import --connect "$URL" --password hunter2 --table t --hive-import --hive-table d.t
		mysql -uetl -phunter2 -e 'INSERT INTO d.m SELECT x FROM d.k'
		spark-sql --conf spark.hadoop.fs.s3a.secret.key=hunter2 -e "INSERT INTO d.k SELECT '$URL' FROM d.j"
		beeline -u 'jdbc:hive2://hs2/d;password=hunter2' -f missing.sql
		curl -u etl:hunter2 https://example.invalid/x | hive -f "$(cat -p hunter2)"
	EOF
	take sql in/repo hive --dialect spark --var api_token=hunter2
	cat >in/datax/a.json <<-'EOF'
		{"job": {"content": [{"reader": {"name": "mysqlreader", "parameter": {"password": "hunter2", "connection": [
		 {"jdbcUrl": ["jdbc:mysql://db9/d?password=hunter2"], "querySql": ["SELECT x FROM t -- password=hunter2"]}]}},
		 "writer": {"name": "mongodbwriter", "parameter": {"address": ["etl:hunter2@m1:27017"], "userPassword": "hunter2",
		 "dbName": "d", "collectionName": "c", "column": [{"name": "x"}]}}}]}}
	EOF
	take datax in/datax datax
	jq -nc --arg sql "$SCRIPT" '{eventType: "FAIL", eventTime: "2024-05-31T08:00:00Z", job: {namespace: "n", name: "j",
		facets: {sql: {query: $sql, dialect: "spark"}}}, run: {runId: "r", facets: {errorMessage: {message:
		"Conn({\u0027password\u0027: \u0027hunter2\u0027}) ran curl -H \"Authorization: Bearer hunter2\" --password hunter2"}}},
		outputs: [{namespace: "hive://etl:hunter2@hms:9083", name: "d.k"}]}' >in/events.json
	take openlineage in/events.json feed
	has "$(<out/feed)" "a.password = b.password"
	jq -nc --arg sql "$SCRIPT" '{version: "1.0", user: "etl", timestamp: 1717142400, database: "d", queryText: $sql,
		edges: [{sources: [1], targets: [0], edgeType: "PROJECTION"}], vertices: [
		{id: 0, vertexType: "COLUMN", vertexId: "d.k.x"}, {id: 1, vertexType: "COLUMN", vertexId: "d.j.x"}]}' >in/hive.log
	take hive-lineage in/hive.log hooks --default-source hive
	jq -nr --arg sql "$SCRIPT" '"time,user,sql", ($sql, "CREATE SERVER PASSWORD \u0027hunter2\u0027 x",
		"SELECT FROM \u0027mysql://etl:hunter2@db1/d\u0027" | ["2024-05-31", "ann", .] | @csv)' >in/queries.csv
	take querylog in/queries.csv log --default-source hive
	has "$(meta-lineage up hive.d.k.x)" field:hive.d.j.x
	try meta-lineage explain in/repo/job.sql
	try meta-reindex
	for format in records openlineage datahub; do
		try meta-export "$format"
	done
	meta-report site out/site &>>out/messages
	nothing_leaked
}
