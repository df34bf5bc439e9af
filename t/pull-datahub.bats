#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq's variables
load helpers

DATA=$SHARED/data/datahub
P=urn:datacenter:

# records FILTER: a file of DataHub's, from jq's records with these shorthands.
records() {
	jq -n 'def dataset($platform; $name): "urn:li:dataset:(urn:li:dataPlatform:\($platform),\($name),PROD)";
		def hive($name): dataset("hive"; "dw.\($name)");
		def field($dataset; $path): "urn:li:schemaField:(\($dataset),\($path))";
		def change($type; $aspect; $value): {entityUrn: ., changeType: $type, aspectName: $aspect, aspect: {json: $value}};
		def put($aspect; $value): change("UPSERT"; $aspect; $value);
		def patch($aspect; steps): change("PATCH"; $aspect; [steps]);
		def add($path; $value): {op: "add", path: $path, value: $value};
		def from(datasets): put("upstreamLineage"; {upstreams: [{dataset: datasets}]});
		['"$1"']'
}

pull() {
	meta-pull datahub "${1:--}" --source hub "${@:2}" >pull 2>notices
}

edges() {
	jq -r --arg type "$1" 'select(.type == $type) | "\(.src) \(.dst)"' pull | sed "s/$P//g" | sort
}

value() {
	jq -cS --arg urn "$P$1" --arg aspect "$2" 'select(.urn == $urn and .aspect == $aspect).value' pull
}

# The tables, fields, owners and edges of the store, with the table edges that others imply.
essence() {
	meta-query --type tab | jq -r .urn
	meta-query --type field | jq -c '[.urn, .aspects.properties.type, .aspects.business.tags]'
	meta-export | jq -r 'def root: sub("field:(?<t>[^.]*[.][^.]*[.][^.]*).*"; "tab:\(.t)");
		select(.type == "derives" or .type == "owned_by")
		| "\(.type) \(.src) \(.dst) \(.indirect)", "\(.type) \(.src | root) \(.dst | root) null"' |
		awk '$2 != $3' | sort -u
}

# round_trip [PATTERN]: the lines that match are not compared.
round_trip() {
	essence | grep -v "${1:-^$}" >before
	meta-export datahub >export.json
	export META_STORE=$PWD/back.db
	meta-pull datahub export.json --source hub | meta-load
	same "$(essence | grep -v "${1:-^$}")" "$(<before)"
}

# Prints: datasets; databases; reports; datasets with a schema; fields; table edges; column edges; owners.
pull_real() {
	pull "$DATA/$1.json"
	meta-check batch pull >/dev/null
	meta-load pull >/dev/null
	meta-check source datahub "$DATA/$1.json" --source hub >/dev/null
	jq -rs --argjson fields "$(meta-query --type field | jq -s 'map(select(.aspects.properties.position))')" '
		def described($type): map(select(.aspect == "properties" and (.urn | test(":\($type):"))));
		def edges($type): map(select(.type == "derives" and (.dst | test(":\($type):"))));
		[described("tab"), described("db"), described("report"), map(select(.aspect == "schema")), $fields,
			edges("tab"), edges("field"), map(select(.type == "owned_by"))] | map(length) | join(" ")' pull
}

@test "Hive's 61 records: snapshots, patches and nested fields" {
	# Of 2 containers, the metastore holds no table. Of 33 fields, 4 are further branches of a union.
	need_shared
	same "$(pull_real hive-metastore)" "9 1 0 9 29 1 2 0"
	same "$(sed 's/.*they are: //' notices | sort)" $'branches of unions: 4\nentities of the type container: 1\nentities of the type query: 1'
	has "$(value tab:hive.db1.pokes properties)" '"transient_lastDdlTime":"1774630830"'
	meta-query hive.db1.nested_struct_test.service.provider.name hive.db1.union_test.foo.a
	round_trip
}

@test "ClickHouse's 68 records: an instance, and lineage that is repeated" {
	need_shared
	same "$(pull_real clickhouse)" "7 1 0 7 66 5 15 0"
	has "$(<notices)" "entities of the type query: 4"
	meta-query 'clickhousetestserver.db1.test_nested_data_types.col_Nested%2Ec1'
	round_trip
}

@test "Omni's 75 records: charts, dashboards and owners" {
	need_shared
	same "$(pull_real omni-mcp)" "12 0 4 3 11 10 15 4"
	# Three tables are only upstream of others.
	same "$(meta-query --type tab --count | jq .count)" 15
	has "$(meta-lineage down omni.shared-model-1%2Etopic.orders | jq -r .urn)" "${P}report:omni.doc-dashboard-1"
	round_trip
	shapes() { jq -c '[.[] | keys] | unique' "$1"; }
	same "$(shapes export.json)" "$(shapes "$DATA/omni-mcp.json")"
}

@test "a dbt project comes back from an export with its column lineage" {
	need_shared
	meta-pull dbt "$DATA/../dbt/docs-v9" --source dbt | meta-lineage parse | meta-load
	# An owner that is a mere name comes back as a user, and the warehouse's counts where there is none.
	round_trip ^owned_by
	has "$(essence)" "owned_by ${P}report:dbt.crm_export ${P}user:Alice%20Analyst"
	has "$(essence)" "owned_by ${P}tab:analytics.dbt_dev.raw_orders ${P}user:TRANSFORMER"
	lacks "$(essence)" "owned_by ${P}tab:analytics.dbt_dev.stg_orders ${P}user:TRANSFORMER"
}

@test "odd names, topics, paths and a job's edges come back from an export" {
	jq -nc 'def edge($src; $dst): {kind: "relation", type: "derives", src: $src, dst: $dst, builder: "job:etl.f.t"};
		{kind: "aspect", urn: "lake.订单.a%2Eb,(c)", aspect: "schema",
			value: {columns: [{name: "x.y,[z]", type: "struct<m:int>"}], partition_keys: [{name: "100%", type: "string"}]}},
		{kind: "aspect", urn: "lake.订单.a%2Eb,(c).100%25", aspect: "business", value: {tags: ["p,i"]}},
		{kind: "aspect", source: "bus", urn: "source:bus", aspect: "properties", value: {kind: "kafka"}},
		edge("topic:bus.a%2Eb"; "lake.dw.t"), edge("path:s3-b./k/1%2Ecsv"; "lake.dw.u"),
		edge("lake.订单.a%2Eb,(c).x%2Ey,[z].m"; "report:bi.chart-1"), edge("report:bi.chart-1"; "report:bi.1"),
		(("topic:bus.a%2Eb", "path:s3-b./k/1%2Ecsv") as $dst | {kind: "relation", type: "consumes", src: "job:etl.f.t", dst: $dst}),
		(("lake.dw.t", "lake.dw.u") as $dst | {kind: "relation", type: "produces", src: "job:etl.f.t", dst: $dst})' | meta-load
	round_trip
	same "$(meta-export | jq -s 'map(select(.type == "consumes" or .type == "produces")) | length')" 4
}

@test "changes count in their order" {
	records '(hive("t") | from(hive("old")), from(hive("a"), hive("b")),
		patch("upstreamLineage"; {op: "remove", path: "/upstreams/\(hive("a"))"},
			add("/upstreams/\(hive("c") | @uri)"; {dataset: hive("c")}),
			add("/fineGrainedLineages/NONE/\(field(hive("t"); "x"))/NONE/\(field(hive("c"); "y"))"; {confidenceScore: 0.5})),
		patch("ownership"; add("/owners/urn:li:corpGroup:ops/DATAOWNER"; {})),
		change("PATCH"; "globalTags"; {arrayPrimaryKeys: {tags: ["attribution␟source", "tag"]}, patch: [add("/tags//urn:li:tag:a~1b"; {})]}),
		patch("editableSchemaMetadata"; add("/editableSchemaFieldInfo/x/globalTags/tags/urn:li:tag:pii"; {})),
		patch("datasetProperties"; {op: "move"}),
		put("domains"; {domains: ["urn:li:domain:d"]}), change("DELETE"; "domains"; null))' | pull
	same "$(edges derives)" $'field:hive.dw.c.y field:hive.dw.t.x\ntab:hive.dw.b tab:hive.dw.t\ntab:hive.dw.c tab:hive.dw.t'
	has "$(<pull)" '"confidence":0.5'
	same "$(edges owned_by)" "tab:hive.dw.t group:ops"
	same "$(value tab:hive.dw.t business) $(value field:hive.dw.t.x business)" '{"tags":["a/b"]} {"tags":["pii"]}'
	has "$(<notices)" "steps of patches to datasetProperties: 1"
}

@test "curation, jobs, and what has no place" {
	records '"urn:li:dataJob:(urn:li:dataFlow:(airflow,etl,PROD)," as $job
		| (hive("t") | put("editableDatasetProperties"; {description: "订单"}), put("domains"; {domains: ["urn:li:domain:sales"]}),
			put("glossaryTerms"; {terms: [{urn: "urn:li:glossaryTerm:GMV"}]}), put("deprecation"; {deprecated: true}),
			put("datasetProperties"; {customProperties: {password: "hunter2", url: "mysql://u:hunter2@db"}}), put("embed"; {})),
		(field(hive("t"); "x") | put("globalTags"; {tags: [{tag: "urn:li:tag:pii"}]})),
		("\($job)b)" | put("dataJobInputOutput"; {inputDatasets: [dataset("kafka"; "a.b")], inputDatajobs: ["\($job)a)"],
			outputDatasetEdges: [{destinationUrn: hive("t")}]})),
		("urn:li:assertion:1" | put("assertionInfo"; {}))' | pull
	meta-check batch pull >/dev/null
	same "$(value tab:hive.dw.t business)" '{"description":"订单","domain":"sales","terms":["GMV"]}'
	same "$(value tab:hive.dw.t lifecycle) $(value field:hive.dw.t.x business)" '{"stage":"deprecated"} {"tags":["pii"]}'
	lacks "$(<pull)" hunter2
	same "$(edges derives), $(edges depends_on)" "topic:kafka.a%2Eb tab:hive.dw.t, job:airflow.etl.a job:airflow.etl.b"
	same "$(sed 's/.*they are: //' notices | sort)" $'aspects embed: 1\nentities of the type assertion: 1'
}

@test "a snapshot in Avro's JSON keeps its optional values" {
	records '{proposedSnapshot: {"com.linkedin.DatasetSnapshot": {urn: hive("t"), aspects: [
		{"com.linkedin.DatasetProperties": {description: {string: "订单"}, customProperties: {string: "kept"}}},
		{"com.linkedin.SchemaMetadata": {fields: [{fieldPath: "a", nativeDataType: "int", description: {string: "id"}}]}}]}}}' |
		pull
	same "$(value tab:hive.dw.t properties | jq -c '[.description, .parameters]')" '["订单",{"string":"kept"}]'
	same "$(value tab:hive.dw.t schema | jq -r '.columns[0].comment')" id
}

@test "a soft delete takes an entity and its edges away" {
	records 'hive("t") | from(hive("a"), hive("b"))' | pull
	meta-load pull
	records '(hive("t") | from(hive("a"), hive("b"))), (hive("a") | put("status"; {removed: true})),
		(hive("b") | put("status"; {removed: (true, false)}))' | pull
	meta-load pull
	same "$(meta-query --type tab | jq -r .urn | xargs)" "${P}tab:hive.dw.b ${P}tab:hive.dw.t"
}

@test "siblings and environments are one table, unless one is chosen" {
	records '(dataset("dbt"; "wh.dw.t") | put("datasetProperties"; {name: "m", description: "docs"}), from(dataset("snowflake"; "wh.dw.t"))),
		(dataset("snowflake"; "WH.DW.T") | put("datasetProperties"; {name: "T"}),
			(sub("PROD"; "DEV") | put("datasetProperties"; {name: "dev"}), from(hive("scratch") | sub("PROD"; "DEV"))))' >file
	pull file
	same "$(value tab:wh.dw.t properties)" '{"description":"docs","name":"T"}'
	has "$(<notices)" "merged with another of their name: 2"
	pull file --environment prod
	same "$(edges derives)" ""
}

@test "names of every shape are those of urn from datahub" {
	echo '{"pg":{"aliases":["eu-shop"]}}' >sources.json
	export META_SOURCES=sources.json
	while read -r platform name wanted; do
		records "dataset(\"$platform\"; \"$name\") | put(\"status\"; {})" >file
		pull file
		same "$(jq -r '.urn // empty' pull | tail -1) $(jq -r '.[0].entityUrn' file | urn from datahub)" "$P$wanted $P$wanted"
	done <<-END
		hive t tab:hive.default.t
		postgres shop.public.t tab:shop.public.t
		postgres eu.shop.public.t tab:pg.public.t
		looker model.view.v tab:looker.model%2Eview.v
		s3 bucket/a/b.csv path:s3-bucket./a/b%2Ecsv
	END
}

@test "a file may be laid out, packed or filed in any way" {
	records 'hive("t") | from(hive("a")), put("datasetProperties"; {description: "\"}{\\"})' >file
	pull file
	wanted=$(sed 1d pull)
	mkdir folder
	jq -c '.[] | .aspect = {value: (.aspect.json | tojson)}' file | gzip >folder/lines.jsonl.gz
	tar cf folder.tar folder
	printf '\xef\xbb\xbf%s' "$(jq -c . file)" >one-line
	for location in folder folder.tar one-line; do
		pull $location
		same "$(sed 1d pull)" "$wanted"
	done
}

@test "a bad record or file is a problem: the rest loads, and nothing is deleted" {
	mkdir folder
	records 'hive("old") | put("status"; {})' | pull
	meta-load pull
	records '{entityUrn: 7}, (hive("a") | put("status"; {}))' >folder/a.json
	records 'hive("b", "c") | put("status"; {})' | head -n -3 >folder/b.json
	run -69 pull folder
	has "$(<notices)" "folder/a.json:2: the record has neither"
	has "$(<notices)" "the file is cut short"
	run -69 meta-load pull
	same "$(meta-query --type tab | jq -r .urn | sed 's/.*[.]//' | xargs)" "a b old"
	for text in "" "<html>" '{"nodes":{}}'; do
		run -65 pull <<<"$text"
		has "$(<notices)" "there is no record of DataHub's"
	done
}
