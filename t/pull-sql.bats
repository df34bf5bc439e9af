#!/usr/bin/env bats
# meta-pull sql: files, archives, jobs and declared tables.
# shellcheck disable=SC2016 # the variables are SQL's
load helpers
load scripts

COPY='INSERT INTO d.b (x) SELECT x FROM d.a'

facts() {
	meta-pull sql "$@" --source r | jq -c 'select(.kind != "begin")'
}

columns_of() {
	value_of "$1" schema '.columns + .partition_keys | map(.name) | join(" ")'
}

@test "a script that writes data is a job, named by its path" {
	put_tables
	put DWD/订单.v2.HQL "$COPY"
	put a.sql "$COPY"
	put a.hql "$COPY"
	put a.sh "hive -e '$COPY'"
	put load.sql "LOAD DATA INPATH '/x' INTO TABLE d.a"
	put export.sql "INSERT OVERWRITE DIRECTORY '/x' SELECT x FROM d.a"
	put query.sql 'SELECT * FROM d.elsewhere'
	put view.sql 'CREATE VIEW d.v AS SELECT x FROM d.a'
	put empty.sql '-- INSERT INTO d.b'
	put .git/x.sql "$COPY"
	put notes.txt "$COPY"
	same "$(pull | having sql job)" "DWD.订单%2Ev2 a a%2Ehql a%2Esh export load"
	same "$(pull | having properties tab)" "d.a d.b d.c d.v"
	same "$(pull --include DWD | having sql job)" "DWD.订单%2Ev2"
	same "$(pull --exclude DWD --exclude 'a*' | having sql job)" "export load"
}

@test "a job is linked to its twin for as long as the registry says so" {
	put_tables
	put dwd/a.sql "$COPY"
	echo '{"r": {"same_as": {"dwd.*": "airflow.nightly.load_*"}}}' >sources.json
	sync_repo --sources sources.json
	same "$(meta-export | jq -r 'select(.type == "same_as").dst')" urn:datacenter:job:airflow.nightly.load_a
	sync_repo
	same "$(meta-export | jq -r 'select(.type == "same_as").dst')" ""
}

@test "a name for another system's table is no table, and its columns are the real ones" {
	echo '{"shop": {"kind": "mysql", "aliases": ["mysql://db1"]}}' >sources.json
	echo '{"kind":"aspect","source":"shop","urn":"urn:datacenter:tab:shop.s.Orders","aspect":"schema","value":{"columns":[{"name":"OrderId"}]}}' | meta-load
	put a.sql "CREATE TABLE d.b (x INT);
		CREATE TABLE src (orderid INT) WITH ('connector'='jdbc', 'url'='jdbc:mysql://db1/s', 'table-name'='Orders');
		INSERT INTO d.b SELECT orderid FROM src"
	pull --dialect flink --sources sources.json | meta-lineage parse --sources sources.json >out
	same "$(having properties tab <out), $(edges_in <out)" "d.b, Orders.OrderId>b.x"
}

@test "tables are declared whatever the order of files" {
	put 1.sql 'CREATE VIEW d.v AS SELECT * FROM d.like'
	put 2.sql 'CREATE TABLE d.like LIKE d.made'
	put 3.sql 'CREATE TABLE d.made AS SELECT *, 1 AS one FROM D.Base'
	put 4.sql "CREATE DATABASE D COMMENT '库'; USE d;
		CREATE EXTERNAL TABLE IF NOT EXISTS BASE (Id BIGINT COMMENT '订单号', old INT) COMMENT '订单'
		PARTITIONED BY (dt STRING) STORED AS ORC LOCATION '/w/base'"
	put 0.sql 'ALTER TABLE d.base ADD COLUMNS (note STRING); ALTER TABLE d.base CHANGE old new STRING'
	pull >out
	same "$(columns_of d.v <out)" "id new note dt one"
	same "$(value_of d.base properties <out)" \
		'{"name":"base","kind":"external","description":"订单","location":"/w/base","format":"orc"}'
	same "$(value_of d.base schema '.columns[0], .partition_keys' <out)" \
		$'{"name":"id","type":"bigint","comment":"订单号"}\n[{"name":"dt","type":"string"}]'
	same "$(value_of db:r.d properties .description <out)" 库
	meta-lineage parse out | meta-load
}

@test "a view knows the database in use, and its line" {
	put v.sql $'CREATE TABLE one.t (x INT); CREATE TABLE two.t (y INT);\nUSE one;\nCREATE VIEW z.p AS\n\nSELECT * FROM t;\nUSE two; CREATE VIEW z.q AS SELECT * FROM t; USE one;'
	sync_repo
	same "$(edges)" "t.x>p.x t.y>q.y"
	same "$(pull | value_of z.p sql .lines)" '[{"line":1,"at":5}]'
}

@test "views that read each other in a circle end" {
	put a.sql 'CREATE VIEW d.a AS SELECT *, 1 AS x FROM d.b'
	put b.sql 'CREATE VIEW d.b AS SELECT *, 1 AS y FROM d.a'
	same "$(pull | having sql)/$(pull | having schema)" "d.a d.b/"
}

@test "of two declarations DDL wins, and a notice says so" {
	put a.sql 'CREATE TABLE d.t AS SELECT 1 AS x'
	put b.sql 'CREATE TABLE IF NOT EXISTS d.t (y INT)'
	same "$(pull 2>err | columns_of d.t)" y
	has "$(cat err)" "those of b.sql count"
}

@test "lineage reaches a table that nothing declares" {
	put j.sql "$COPY"
	run -69 sync_repo
	same "$(meta-lineage up r.d.b | jq -r '.urn // empty')" urn:datacenter:tab:r.d.a
	same "$(meta-export | value_of d.a properties .kind)" undeclared
}

@test "with a default source, scripts declare nothing; options may be in the registry" {
	put_tables
	put j.sql 'INSERT INTO ${layer}.b (x) SELECT x FROM a'
	echo '{"r": {"kind": "sql", "location": "repo", "default_source": "h", "default_db": "d",
		"dialect": "Presto", "var": ["layer=dw", "unused=1"]}}' >sources.json
	meta-pull r --sources sources.json >out
	same "$(having properties tab <out)" ""
	same "$(value_of r.j sql 'del(.text)' <out)" \
		'{"dialect":"trino","default_source":"h","default_db":"d","variables":{"layer":"dw"},"file":"j.sql"}'
	run -69 meta-lineage parse out
	has "$output" '"dst":"urn:datacenter:field:h.dw.b.x"'
}

@test "a mark, CRLF, GBK and UTF-16 give what clean text gives" {
	put j.sql $'-- 订单\nCREATE TABLE d.a (x INT COMMENT \'号\');\nINSERT INTO d.a VALUES (1)'
	put k.sh $'hive <<EOF\nINSERT INTO d.a\nVALUES (2)\nEOF'
	mkdir crlf gbk wide
	for file in j.sql k.sh; do
		printf '\xef\xbb\xbf' | cat - "repo/$file" | sed 's/$/\r/' >"crlf/$file"
		iconv -t GBK "repo/$file" >"gbk/$file"
		iconv -t UTF-16 "repo/$file" >"wide/$file"
	done
	same "$(facts crlf)" "$(facts repo)"
	same "$(facts gbk --encoding GBK)" "$(facts repo)"
	same "$(facts wide --encoding UTF-16)" "$(facts repo)"
	run -69 facts gbk
	has "$output" "j.sql:1: the text is not UTF-8; name its encoding"
	run -69 facts wide
}

@test "an unreadable file shields its job and its tables, until it is excluded" {
	put_tables
	put j.sql "$COPY"
	put gone.sql 'INSERT INTO d.b (y) SELECT y FROM d.a'
	sync_repo
	printf '\xff' | tee -a repo/ddl.sql >>repo/j.sql
	rm repo/gone.sql
	run -69 sync_repo
	same "$(edges)/$(meta-export | having schema)" "a.x>b.x/d.a d.b d.c"
	ln -sf nowhere repo/j.sql
	run -69 sync_repo
	has "$output" "j.sql: No such file"
	same "$(edges)" "a.x>b.x"
	run -0 pull --exclude ddl --exclude j
}

@test "a CREATE that no longer parses keeps its table, and others can still go" {
	put ddl.sql $'USE d;\nCREATE TABLE a (x INT);\nCREATE TABLE b (x INT);\nCREATE TABLE c (x INT);'
	put j.sql "$COPY"
	sync_repo
	put ddl.sql $'USE d;\nCREATE TABLE a (x INT,, y INT);\nCREATE TABLE b (x INT, z INT);'
	run -69 sync_repo
	has "$output" "ddl.sql:2:23: "
	same "$(meta-export | having schema)/$(meta-export | columns_of d.b)/$(edges)" "d.a d.b/x z/a.x>b.x"
}

@test "secrets in scripts reach no record, and the SQL still parses" {
	put_tables
	put j.sql "SET fs.s3a.secret.key=hunter2; -- mysql -uroot -phunter2
		/* beeline -n me -p 'a hunter2' */ -- Password: hunter2
		-- 密码：hunter2
		CREATE TABLE d.m (x INT, password STRING COMMENT 'kept') LOCATION 's3a://me:hunter2@bucket/m'
		TBLPROPERTIES ('hive.sql.dbcp.password' = 'hunter2');
		INSERT INTO d.b (x) SELECT m.x FROM d.m m JOIN d.m n ON m.password = n.password
		WHERE m.password <> '\${db_password}'"
	put l.sh "PASSWD=hunter2; hive -e \"$COPY WHERE '\$PASSWD' = ''\""
	put k.sh "beeline -n me -p hunter2 --hivevar token=hunter2 -e \"$COPY WHERE '\\\${token}' = ''\""
	pull --var db_password=hunter2 | meta-lineage parse >out
	lacks "$(cat out)" hunter2
	has "$(cat out)" '"comment":"kept"'
	same "$(edges_in <out)" "a.x>b.x m.x>b.x"
}

@test "archives give what the folder gives" {
	put_tables
	put dwd/订单.sql "$COPY"
	put .hidden/x.sql "$COPY"
	tar czf top.tgz repo
	tar -C repo --zstd -cf dot.tar.zst .
	tar -C repo -cf flat.tar ddl.sql dwd
	zip -qr top.zip repo
	for archive in top.tgz dot.tar.zst flat.tar top.zip; do
		same "$(LC_ALL=C facts $archive)" "$(facts repo)"
	done
}

@test "a damaged archive, a bomb, or a place without scripts is refused, and has no end" {
	put j.sql "$COPY"
	tar czf whole.tgz repo
	zip -qr whole.zip repo
	head -c -6 whole.tgz >cut.tgz
	head -c -30 whole.zip >cut.zip
	cat <(head -c -8 whole.tgz) <(printf 'XXXX') <(tail -c 4 whole.tgz) >sum.tgz
	truncate -s 5G repo/huge.bin
	tar cSzf bomb.tgz repo
	mkdir empty
	echo text >text
	for place in cut.tgz cut.zip sum.tgz empty text missing repo/j.sql bomb.tgz; do
		run -65 meta-pull sql $place --source r
		has "$output" "$place"
		lacks "$output" '"end"'
	done
	has "$output" "limit of 4 GiB"
	run -64 pull --encoding klingon
	run -64 pull --dialect cobol
	run -64 pull --var nameless
}

@test "a file or a job past its limit is a problem, and the rest is pulled" {
	put j.sql "$COPY"
	truncate -s 33M repo/huge.sql
	{
		echo "$COPY"
		head -c 6M /dev/zero | tr '\0' ' '
	} | put long.sql
	mkfifo repo/pipe.sql
	run -69 --separate-stderr pull
	same "$(having sql <<<"$output")" j
	same "$(jq -r 'select(.kind == "problem").message' <<<"$output")" \
		"huge.sql: it is larger than the limit of 32 MiB
long.sql: its SQL is larger than a job's limit of 5 MiB
pipe.sql: it is not a regular file"
}

@test "links to folders are followed once, and never in a loop" {
	put real/j.sql "$COPY"
	mkdir other
	echo "$COPY" >other/k.sql
	echo "$COPY" >neighbour.sql
	ln -s real repo/alias
	ln -s .. repo/real/loop
	ln -s .. repo/up
	ln -s ../other repo/linked
	same "$(pull | having sql)" "linked.k real.j"
}

@test "ALTER and COMMENT ON give comments, in the file of the CREATE or in another" {
	local create='CREATE TABLE d.t (a INT, b INT, c INT) PARTITIONED BY (dt STRING) STORED AS TEXTFILE;'
	local later="ALTER TABLE d.t ADD COLUMNS (k INT COMMENT '新列'); ALTER TABLE d.t CHANGE a id INT COMMENT '主键';
		COMMENT ON COLUMN d.t.b IS '乙'; COMMENT ON INDEX i IS 'x'; COMMENT ON COLUMN d.t.c IS NULL;
		COMMENT ON COLUMN \`d.t\`.dt IS '日'; COMMENT ON TABLE :name IS 'x'; COMMENT ON COLUMN db..t.c IS 'x';
		COMMENT ON TABLE d.t IS 'x' || 'y';"
	for last in "ALTER TABLE d.t SET TBLPROPERTIES ('x'='y', 'comment'='宽表')" "COMMENT ON TABLE d.t IS '宽表'" \
		"ALTER TABLE d.t COMMENT = '宽表'"; do
		for file in a.sql z.sql; do
			mkdir "$file$((++n))"
			echo "$create" >"$file$n/a.sql"
			echo "$later $last" >>"$file$n/$file"
			same "$(facts "$file$n" | jq -r 'select(.urn // "" | endswith("d.t")).value |
				.description, .format, (.columns, .partition_keys)[]?.comment | values' | xargs)" "宽表 text 主键 乙 新列 日"
		done
	done
}

@test "a table whose CREATE cannot be read keeps its database too" {
	mkdir repo
	echo 'CREATE TABLE ods.t (a INT); CREATE TABLE dw.u (a INT);' >repo/ddl.sql
	meta-pull sql repo --source r | meta-load
	echo 'CREATE TABLE ods.t (a INT，b INT); CREATE TABLE dw.u (a INT);' >repo/ddl.sql
	meta-pull sql repo --source r | meta-load || same $? 69
	same "$(meta-query db:r.ods r.ods.t --count | jq .count)" 2
}
