# librdkafka's mock cluster and a mock schema registry, for one test at a time.
# After `load helpers`, `load kafka`.
# shellcheck shell=bash

# start_kafka [NAME PARTITIONS REPLICAS]...
# Sets BROKER. Call stop_kafka in the teardown.
start_kafka() {
	{ "$ROOT/scripts/services" has kafka && command -v kcat >/dev/null; } || lack "kcat is absent"
	mkdir -p "$BATS_TEST_TMPDIR/kafka"
	echo "$*" >"$BATS_TEST_TMPDIR/kafka/topics"
	BROKER=127.0.0.1:$("$ROOT/scripts/services" start kafka "$BATS_TEST_TMPDIR/kafka")
}

stop_kafka() {
	"$ROOT/scripts/services" stop "$BATS_TEST_TMPDIR/kafka"
}

# send TOPIC PARTITION [OPTION...] <MESSAGES
send() {
	kcat -q -b "$BROKER" -P -t "$1" -p "$2" "${@:3}"
}

# Sets REGISTRY to the flags for it. Call stop_registry in the teardown.
# shellcheck disable=SC2034 # the tests use that
start_registry() {
	local port
	mkdir subjects
	mkfifo announced
	python3 "$FIXTURES/kafka/registry.py" subjects >announced 2>/dev/null 3>&- &
	REGISTRY_PID=$!
	read -r port <announced
	REGISTRY=(--schema-registry "http://127.0.0.1:$port")
	export META_SCHEMA_REGISTRY_USER=catalog META_SCHEMA_REGISTRY_PASSWORD=s3cret
}

stop_registry() {
	[[ -z ${REGISTRY_PID:-} ]] || kill "$REGISTRY_PID"
}

# subject NAME TYPE [REFERENCE=SUBJECT]... <SCHEMA
subject() {
	jq -Rs --arg type "$2" '{version: 3, schema: ., schemaType: $type,
		references: [$ARGS.positional[] | split("=") | {name: .[0], subject: .[1], version: 1}]}
		| del(.schemaType | select(. == "AVRO"))' --args "${@:3}" >"subjects/$1"
}
