#!/usr/bin/env bats
# The limits of the connectors, under a cap on memory and time, as limits.bats tries the others.
# shellcheck disable=SC2016 # the dollars are for the scripts and schemas under test

load ../helpers
load ../limits
load ../jobs
load ../kafka
load ../guards

export CAP_SECONDS=10

setup() {
	isolate
}

teardown() {
	stop_kafka
	stop_registry
	stop_mocks
}

# lake_with FILE STATUS TEXT: pulls a lake of that one file, whose bytes come on standard input.
lake_with() {
	rm -rf lake
	mkdir -p "$(dirname "lake/db/t/$1")"
	cat >"lake/db/t/$1"
	capped "$2" "$3" meta-pull lake lake --source s
}

@test "a footer that claims more than its limit" {
	lake_with a.parquet 69 "256 MiB" < <(printf PAR1 && text_of $((257 * MIB)) && printf '\1\0\0\20PAR1')
	lake_with a.parquet 69 "" < <(printf PAR1 && text_of $((256 * MIB)) '\31' && printf '\0\0\0\20PAR1')
	lake_with a.orc 69 "64 MiB" < <(printf ORC && text_of $((65 * MIB)) && printf '\10\201\200\200\40\202\364\3\3ORC\14')
	lake_with a.avro 69 "16 MiB" < <(printf 'Obj\1\2\26avro.schema\200\200\200\21' && text_of $((18 * MIB)))
}

@test "a lake's text: width, depth and rows" {
	lake_with a.csv 0 c16383 < <(numbered 16383 c%.0f, && echo x && repeat 16383 1, && echo 1)
	lake_with a.csv 69 16384 < <(numbered 16384 c%.0f, && echo x && repeat 16384 1, && echo 1)
	lake_with a.json 0 "" < <(repeat 99 '{"a":' && printf 1 && repeat 99 '}')
	lake_with a.json 69 "limit of 100" < <(repeat 102 '{"a":' && printf 1 && repeat 102 '}')
	lake_with a.json.zst 69 "" < <({ printf '{"a":"' && text_of $((1000 * MIB)); } | zstd)
	lake_with "$(repeat 101 d/)a.csv" 69 "limit of 100" <<<$'a,b\n1,2'
}

@test "the metadata of table formats" {
	local first=_delta_log/00000000000000000000.json
	lake_with $first 69 "256 MiB" < <(printf '{"add":{"path":"' && text_of $((257 * MIB)))
	lake_with $first 69 limit < <(printf '{"add":[' && repeat $((3 * MIB)) 0,0,0,0,0,0,0,0, && echo '0]}')
	lake_with metadata/v1.gz.metadata.json 69 "limit of $((256 * MIB)) bytes" < <({ printf '{"a":"' && text_of $((600 * MIB)); } | gzip -1)
}

@test "a repository: depth, size and shell scripts" {
	mkdir -p "deep/$(repeat 101 d/)" large shell
	capped 65 "limit of 100" meta-pull sql deep --source s
	truncate -s 5G large/a.sql
	capped 69 "32 MiB" meta-pull sql large --source s
	tar cSzf large.tgz large
	capped 65 "4 GiB" meta-pull sql large.tgz --source s
	echo "hive -e $(repeat 1000000 '$(')" >shell/a.sh
	capped 69 "limit of 100" meta-pull sql shell --source s
	echo "x=hive; $(repeat 60 'x=$x$x; ')" >shell/a.sh
	capped 69 "more than the limit" meta-pull sql shell --source s
	echo "$(repeat 30 'for i in 1 2 3 4 5 6; do ') hive; $(repeat 30 'done; ')" >shell/a.sh
	capped 69 "more than the limit" meta-pull sql shell --source s
	{ echo "hive -e 'INSERT INTO d.u SELECT * FROM d.t'" && seq -f 'v%.0f=1' 200000; } >shell/a.sh
	capped 0 "" meta-pull sql shell --source s
}

@test "an archive of too many files" {
	touch a.txt
	tar cf - a.txt | head -c 512 >header
	for _ in {1..11}; do cat header header >two && mv two header; done
	for _ in {1..1000}; do cat header; done | zstd >many.tar.zst
	CAP_SECONDS=30 capped 65 2000000 meta-pull sql many.tar.zst --source s
	CAP_SECONDS=30 capped 65 2000000 meta-pull lake many.tar.zst --source s
}

@test "SQL: joins and variables" {
	capped 0 "" meta-lineage explain <<<"CREATE TABLE t (a INT); SELECT t.a FROM $(numbered 1999 't t%.0f,') t"
	capped 69 2000 meta-lineage explain <<<"SELECT a FROM $(numbered 200000 't%.0f,') t"
	capped 69 limit meta-lineage explain <<<"$(seq 30 | awk '{ printf "set v%d=${v%d}${v%d};", $1 - 1, $1, $1 }') set v30=xx; select \${v0}"
}

@test "a manifest of dbt" {
	{ printf '{"a":"' && text_of $((1025 * MIB)); } | zstd >manifest.json.zst
	CAP_MIB=1536 capped 65 "1024 MiB" meta-pull dbt manifest.json.zst --source s
}

# event INPUTS OUTPUTS
event() {
	jq -nc --argjson counts "[$1, $2]" 'def tables(prefix; count):
		[range(count) | {namespace: "hive://h", name: "d.\(prefix)\(.)"}];
		{eventType: "COMPLETE", eventTime: "2024-01-01T00:00:00Z", job: {namespace: "n", name: "j"},
		run: {runId: "r"}, inputs: tables("i"; $counts[0]), outputs: tables("o"; $counts[1])}'
}

@test "the pairs of an OpenLineage job" {
	export META_SOURCES=$PWD/sources.json
	echo '{"hive": {"aliases": ["hive://h:9083"]}}' >sources.json
	capped 0 d.o999 meta-pull openlineage - --source s < <(event 1000 1000)
	capped 69 pairs meta-pull openlineage - --source s < <(event 20000 20000)
}

@test "the tables of a DataX job" {
	jq -n '{job: {content: [{writer: {name: "streamwriter"}, reader: {name: "mysqlreader", parameter:
		{column: ["*"], connection: [{jdbcUrl: ["jdbc:mysql://h/d"], table: ["t_[0-99999999999]"]}]}}}]}}' >job.json
	capped 69 "more tables than the limit" meta-pull datax job.json --source s
}

@test "a serialized DAG of Airflow" {
	make_platform
	fill mariadb < <(cat "$FIXTURES"/airflow/{schema,rows}.sql |
		sed 's/BYTES/longblob/; s/MOMENT/timestamp(6) NULL/g; s/LIVE/TRUE/')
	change "UPDATE serialized_dag SET data = NULL, data_compressed = x'$(text_of $((1000 * MIB)) |
		python3 -c 'import sys, zlib; print(zlib.compress(sys.stdin.buffer.read()).hex())')' WHERE dag_id = 'ping'"
	capped 69 limit meta-pull airflow "$LOCATION" --source af
}

# doubling FORMAT: for each of 40 types, the format with its number and twice the next.
doubling() {
	seq 40 | awk -v format="$1" '{ printf format, $1, $1 + 1, $1 + 1 }'
}

@test "a topic's schema that doubles at each level" {
	start_kafka t 1 1
	start_registry
	subject t-value PROTOBUF <<<"$(doubling 'message M%d { M%d a = 1; M%d b = 2; }') message M41 { bool c = 1; }"
	capped 69 limit meta-pull kafka "kafka://$BROKER" --source bus "${REGISTRY[@]}"
	subject t-value JSON <<<"{\"\$ref\":\"#/d1\",$(doubling '"d%d":{"properties":{"a":{"$ref":"#/d%d"},"b":{"$ref":"#/d%d"}}},')\"d41\":{}}"
	capped 69 "200000 types" meta-pull kafka "kafka://$BROKER" --source bus "${REGISTRY[@]}"
}

@test "a topic's schema with too many references" {
	start_kafka t 1 1
	start_registry
	for i in {1..501}; do
		subject "s$i" PROTOBUF <<<"message M$i { bool a = 1; }"
		references+=("s$i.proto=s$i")
	done
	subject t-value PROTOBUF "${references[@]}" <<<'message T { M1 a = 1; }'
	capped 69 500 meta-pull kafka "kafka://$BROKER" --source bus "${REGISTRY[@]}"
}

@test "a connector's pages, bad records, offsets and fingerprints" {
	answer() {
		capped "$1" "$2" meta-pull exec cat --arg /dev/fd/7 --source s 7<&0
	}
	answer 65 "100000 records" < <(seq -f '{"kind":"aspect","n":%.0f}' 100001 && echo '{"kind":"end"}')
	answer 0 "" <<<"{\"kind\":\"end\",\"offset\":\"$(text_of 2048)\"}"
	answer 65 "2048 bytes" <<<"{\"kind\":\"end\",\"offset\":\"$(text_of 2049)\"}"
	answer 69 "1024" < <(printf '{"kind":"fingerprint","urn":"s.d.t","value":"%s"}\n{"kind":"end"}\n' "$(text_of 1025)")
	start_mock endless.py
	CAP_SECONDS=30 no_proxy='*' capped 65 "100000 pages" meta-pull http "http://127.0.0.1:$MOCK_PORT/" --source s
}

@test "a bucket without end" {
	start_mock endless.py
	export no_proxy='*' AWS_ENDPOINT_URL=http://127.0.0.1:$MOCK_PORT AWS_ACCESS_KEY_ID=a AWS_SECRET_ACCESS_KEY=b
	CAP_MIB=6144 CAP_SECONDS=60 capped 69 20000000 meta-pull lake s3://bucket --source s
}

@test "a sheet's title, domains and edges" {
	sheet() {
		capped "$1" "$2" meta-pull csv - --source sheet --default-source s
	}
	sheet 0 tab:s.d.t < <(seq -f 'title %.0f' 49 && printf 'table,description\nd.t,x\n')
	sheet 65 header < <(seq -f 'title %.0f' 50 && printf 'table,description\nd.t,x\n')
	sheet 0 "" < <(echo domain,parent && seq 19 | awk '{ print "d" $1 ",d" $1 - 1 }')
	sheet 69 "too deeply" < <(echo domain,parent && seq 100000 | awk '{ print "d" $1 ",d" $1 - 1 }')
	sheet 0 d.o1000 <<<"job,inputs,outputs"$'\n'"e.j,$(numbered 1000 'd.i%.0f;'),$(numbered 1000 'd.o%.0f;')"
	sheet 69 "1000000 edges" <<<"job,inputs,outputs"$'\n'"e.j,$(numbered 50000 'd.i%.0f;'),$(numbered 50000 'd.o%.0f;')"
}

@test "the pairs of a record of DataHub" {
	jq -n 'def table: "urn:li:dataset:(urn:li:dataPlatform:hive,d.t,PROD)";
		def fields(prefix): [range(20000) | "urn:li:schemaField:(\(table),\(prefix)\(.))"];
		[{entityUrn: table, changeType: "UPSERT", aspectName: "upstreamLineage", aspect: {json:
		{upstreams: [], fineGrainedLineages: [{upstreams: fields("a"), downstreams: fields("b")}]}}}]' >pairs.json
	capped 69 "1000000 edges" meta-pull datahub pairs.json --source s
}

@test "a lake's long names and rows" {
	lake_with a.csv 69 "4096 bytes" < <(text_of 4097 && printf ',b\n1,2\n3,4\n')
	lake_with a.json 69 "" < <(printf '{"a":"' && text_of $((9 * MIB)) && echo '"}')
}

# delta_log COLUMNS KEYS
delta_log() {
	jq -nc --argjson counts "[$1, $2]" '{protocol: {minReaderVersion: 1, minWriterVersion: 2}}, {metaData: {id: "x",
		format: {provider: "parquet"}, partitionColumns: [range($counts[1]) | "c\(.)"], schemaString:
		({type: "struct", fields: [range($counts[0]) | {name: "c\(.)", type: "long"}]} | tojson)}}'
}

@test "a table format's columns and keys" {
	local first=_delta_log/00000000000000000000.json
	lake_with $first 0 c99999 < <(delta_log 100000 100)
	lake_with $first 69 "100 partition" < <(delta_log 200 101)
	lake_with $first 69 "200000 fields" < <(delta_log 200001 0)
}

# The lengths in these bytes count 400,001 empty elements, and 200,001 types of four bytes.
@test "the members of a footer's schema, and text that unpacks to too much" {
	lake_with a.parquet 69 "400000 elements" < <(printf 'PAR1\51\374\201\265\30' &&
		head -c 400002 /dev/zero && printf '\207\32\6\0PAR1')
	lake_with a.orc 69 "200000 types" < <(printf ORC && repeat 200001 $'\42\2\10\3' &&
		printf '\10\204\352\60\202\364\3\3ORC\13')
	lake_with a.csv.zst 69 "compression bomb" < <({ echo a,b && repeat 1000 "$(text_of 100000)"; } | zstd)
}
