#!/usr/bin/env bats
# Each kind of HTTP client verifies its server, and keeps its login from other hosts and from messages.

load helpers
load guards
load kafka

# t/long/https.bats tries all of them.
read -ra CLIENTS <<<"${HTTPS_CLIENTS:-protocol webhdfs}"

setup_file() {
	make_certificates
}

setup() {
	isolate
	unset SSL_CERT_FILE AWS_CA_BUNDLE "${!AWS_@}" "${!META_INDEX_@}"
	export no_proxy='*' AWS_ACCESS_KEY_ID=etl AWS_SECRET_ACCESS_KEY=hunter2 AWS_SESSION_TOKEN=hunter2-session
	export META_INDEX_USER=etl META_INDEX_PASSWORD=hunter2 META_SCHEMA_REGISTRY_TOKEN=hunter2 TOKEN=hunter2
	meta-load <<<'{"kind":"aspect","urn":"a.b.c","aspect":"properties","value":{}}' &>/dev/null
	[[ ${CLIENTS[*]} != *registry* ]] || start_kafka orders 1 1
}

teardown() {
	stop_mocks
	stop_kafka
}

# ask CLIENT SCHEME PORT: fails, as the server refuses all.
ask() {
	local url=$2://127.0.0.1:$3 login=$2://etl:hunter2@127.0.0.1:$3
	case $1 in
	protocol) run meta-pull http "$url/meta" --source s --token-env TOKEN ;;
	clickhouse) run meta-pull clickhouse "$login" --source s ;;
	s3) run meta-pull lake s3://bucket/lake --endpoint "$url" --source s ;;
	webhdfs) run meta-pull lake hdfs://nn/lake --endpoint "$login" --source s ;;
	search) run meta-reindex search --index "$url/catalog" ;;
	graph) run meta-reindex graph --index "$url/graphs/catalog" ;;
	registry) run meta-pull kafka "kafka://$BROKER" --schema-registry "$url" --source s ;;
	esac
	((status > 1)) || { echo "$1 gave $status" >&2 && return 1; }
	lacks "$output" hunter2
	lacks "$output" "$(printf etl:hunter2 | base64)"
	lacks "$output" $'\e'
}

@test "a certificate must be signed by a trusted authority and name the host" {
	local -A ports
	for certificate in selfish misnamed server; do
		start_mock web.py "$certificate.log" "$CERTS/$certificate"
		ports[$certificate]=$MOCK_PORT
	done
	for client in "${CLIENTS[@]}"; do
		ask "$client" https "${ports[server]}"
		has "$output" "SSL certificate problem"
		[[ ! -e server.log ]]
		export SSL_CERT_FILE=$CERTS/ca.pem
		ask "$client" https "${ports[selfish]}"
		has "$output" "self-signed"
		ask "$client" https "${ports[misnamed]}"
		has "$output" "subject name"
		[[ $client == registry ]] || same "$status" 77
		ask "$client" https "${ports[server]}"
		[[ $client == s3 || $client == webhdfs ]] || has "$output" refused
		grep -q ^Authorization server.log
		rm server.log
		unset SSL_CERT_FILE
	done
	[[ ! -e selfish.log && ! -e misnamed.log ]]
}

@test "a login follows no redirect to another server, and none leads from https to http" {
	start_mock web.py second.log -
	local second=http://127.0.0.1:$MOCK_PORT
	start_mock web.py first.log "$CERTS/server" "$second"
	SSL_CERT_FILE=$CERTS/ca.pem ask webhdfs https "$MOCK_PORT"
	[[ -e first.log && ! -e second.log ]]
	start_mock web.py first.log - "$second"
	for client in "${CLIENTS[@]}"; do
		rm first.log
		ask "$client" http "$MOCK_PORT"
		grep -q ^Authorization first.log
	done
	# WebHDFS alone follows one.
	same "$(grep ^GET second.log | grep -vc webhdfs)" 0
	grep -q webhdfs second.log
	run -1 grep -i authorization second.log
}
