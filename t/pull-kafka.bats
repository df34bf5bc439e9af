#!/usr/bin/env bats
# The kafka connector, against librdkafka's mock cluster and a mock schema registry.
# shellcheck disable=SC2016 # $ref and $defs are JSON Schema's
load helpers
load kafka

teardown() {
	stop_kafka
	stop_registry
}

pull() {
	meta-pull kafka "kafka://$BROKER" --source bus "$@" >pulled
}

# columns TOPIC
columns() {
	jq -r --arg topic "$1" 'select(.aspect == "schema" and (.urn | endswith("." + $topic))).value
		| .columns[] | [.name, .type, .comment | values] | join(" ")' pulled
}

# Each stored topic, with a + if it has a schema.
stored() {
	meta-query --type topic | jq -r '.aspects | .properties.name + if .schema then "+" else "" end' | xargs
}

@test "topics come with partitions and replication, less the internal and the excluded" {
	start_kafka Orders.v1 6 3 clicks 2 3 __consumer_offsets 2 1 _schemas 1 1 _mine 1 3 tmp-1 1 1
	pull --exclude 'tmp-*'
	same "$(jq -r 'select(.value.kind == "topic") | "\(.urn) \(.value.parameters | join(" "))"' pulled)" \
		"urn:datacenter:topic:bus.Orders%2Ev1 6 3
urn:datacenter:topic:bus._mine 1 3
urn:datacenter:topic:bus.clicks 2 3"
	pull --internal-topics --include '_*'
	meta-load pulled
	same "$(stored)" "__consumer_offsets _mine _schemas"
	run -64 meta-pull kafka "kafka://$BROKER/clicks" --source bus
	stop_kafka
	run -75 pull
	run -65 meta-load pulled
}

@test "Avro, JSON Schema and Protobuf become columns, with what they refer to" {
	start_kafka a 1 1 j 1 1 p 1 1 plain 1 1 none 1 1
	start_registry
	subject money AVRO <<<'{"type":"fixed","name":"x.Money","size":8,"logicalType":"decimal","precision":12,"scale":2}'
	subject a-key AVRO <<<'"long"'
	subject a-value AVRO x.Money=money <<-'EOF'
		{"type":"record","name":"Order","namespace":"x","fields":[
		{"name":"orderId","type":"long","doc":"订单号"},{"name":"paid","type":["null","Money"]},
		{"name":"at","type":{"type":"long","logicalType":"timestamp-micros"}},
		{"name":"parts","type":{"type":"array","items":"Order"}}]}
	EOF
	subject plain-value AVRO <<<'"string"'
	subject address JSON <<<'{"$defs":{"a/b":{"properties":{"zip":{"$ref":"#/$defs/zip"}}},"zip":{"type":"string"}}}'
	subject j-value JSON address.json=address <<-'EOF'
		{"type":"object","properties":{
		"id":{"type":["integer","null"],"description":"编号"},
		"at":{"oneOf":[{"type":"null"},{"type":"string","format":"date-time"}]},
		"to":{"$ref":"address.json#/$defs/a~1b"},"either":{"type":["string","number"]},
		"tags":{"type":"object","additionalProperties":{"type":"boolean"}},
		"parts":{"type":"array","items":{"$ref":"#"}},"state":{"enum":["new"]},"any":true},
		"allOf":[{"properties":{"n":{"type":"integer","connect.type":"int32"}}}]}
	EOF
	subject common PROTOBUF <<<'package shop.common; message Price { sint64 cents = 1; }'
	subject p-value PROTOBUF common.proto=common <<-'EOF'
		syntax = "proto3"; package shop; import "common.proto";
		option java_package = "a;}"; // message Not {}
		enum State { NEW = 0; }
		message Order {
		  message Line { string sku = 1 [(meta) = { doc: "}" }]; common.Price price = 2; }
		  reserved 9; /* int32 old = 9; */
		  repeated Line lines = 1; map<string, .shop.State> states = 2;
		  oneof payer { uint32 user = 3; bytes token = 4; }
		  optional google.protobuf.Timestamp at = 5; Order parent = 6;
		}
		message Other { bool no = 1; }
	EOF
	pull "${REGISTRY[@]}"
	same "$(columns a)" "orderId bigint 订单号
paid decimal(12,2)
at timestamp
parts array<Order>"
	same "$(columns plain)" "value string"
	same "$(columns j)" "id bigint 编号
at timestamp
to struct<zip:string>
either uniontype<string,double>
tags map<string,boolean>
parts array<json>
state string
any json
n int"
	same "$(columns p)" "lines array<struct<sku:string,price:struct<cents:bigint>>>
states map<string,string>
user bigint
token binary
at timestamp
parent Order"
	meta-load pulled
	same "$(stored)" "a+ j+ none p+ plain+"
	same "$(meta-query topic:bus.a | jq -c '.aspects.schema | [.format, .version, .key_columns[].type]')" \
		'["avro",3,"bigint"]'
}

@test "a schema that cannot be read is a problem, and the stored one stays" {
	start_kafka a 1 1 j 1 1 p 1 1 r 1 1 ok 1 1
	start_registry
	local topic
	for topic in a j p r ok; do
		subject "$topic-value" AVRO <<<'"int"'
	done
	pull "${REGISTRY[@]}"
	meta-load pulled
	subject a-value AVRO <<<'{"type":'
	subject p-value PROTOBUF <<<'message M { int32 x'
	subject r-value AVRO x=missing <<<'"x"'
	jq -n '{"$ref": "#/d/0", d: [range(40) | {"$ref": "#/d/\(. + 1)"} | {properties: {l: ., r: .}}]}' |
		subject j-value JSON
	rm subjects/ok-value
	run -69 pull "${REGISTRY[@]}"
	same "$(jq -r 'select(.code == "unreadable").urn | sub(".*[.]"; "")' pulled | xargs)" "a j p r"
	run -69 meta-load pulled
	same "$(stored)" "a+ j+ ok p+ r+"
}

@test "without the registry schemas stay, but a deleted topic goes, in full or targeted pulls" {
	start_kafka a 1 1 b 1 1 c 1 1 d 1 1
	start_registry
	local topic
	for topic in a b c d; do
		subject "$topic-value" AVRO <<<'"int"'
	done
	pull "${REGISTRY[@]}"
	meta-load pulled
	stop_kafka
	start_kafka a 1 1 e 1 1 f 1 1
	pull --urn topic:bus.a --urn topic:bus.b --urn topic:bus.e
	meta-load pulled
	same "$(stored)" "a+ c+ d+ e"
	META_SCHEMA_REGISTRY_PASSWORD=wr0ng run -69 pull "${REGISTRY[@]}" --exclude d
	has "$output" "schemas are left as they are"
	lacks "$output$(<pulled)" wr0ng
	run -69 meta-load pulled
	same "$(stored)" "a+ d+ e f"
	pull
	meta-load pulled
	same "$(stored)" "a+ e f"
	echo "{\"bus\":{\"kind\":\"kafka\",\"location\":\"kafka://$BROKER\",\"schema_registry\":\"${REGISTRY[1]}\"}}" >sources.json
	meta-check source bus --sources sources.json
}
