# What the tests of TLS, stalls and secrets share.
# shellcheck shell=bash

# certify NAME SUBJECT [FLAG...]: makes NAME.pem and NAME.key.
certify() {
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
		-keyout "$1.key" -out "$1.pem" -subj "/CN=$2" "${@:3}" 2>/dev/null
}

# Fills $CERTS: the authority `ca` signs `server` (for 127.0.0.1), `misnamed` and `client`.
# `other` is another authority, and `selfish` signs itself.
make_certificates() {
	export CERTS=$BATS_FILE_TMPDIR/certificates
	mkdir "$CERTS"
	local signed=(-CA "$CERTS/ca.pem" -CAkey "$CERTS/ca.key" -addext basicConstraints=CA:FALSE)
	certify "$CERTS/ca" authority
	certify "$CERTS/other" stranger
	certify "$CERTS/selfish" selfish -addext subjectAltName=IP:127.0.0.1
	certify "$CERTS/server" server "${signed[@]}" -addext subjectAltName=IP:127.0.0.1
	certify "$CERTS/misnamed" db.invalid "${signed[@]}" -addext subjectAltName=DNS:db.invalid
	certify "$CERTS/client" client "${signed[@]}"
}

# start_mock SCRIPT [ARGUMENT...]: runs a server of t/fixtures/guards, and sets MOCK_PORT.
start_mock() {
	local file=$BATS_TEST_TMPDIR/port$RANDOM$RANDOM
	python3 -S "$FIXTURES/guards/$1" "$file" "${@:2}" >>"$BATS_TEST_TMPDIR/mock.log" 2>&1 3>&- &
	MOCK_PIDS+=("$!")
	until [[ -s $file ]]; do
		kill -0 "$!" || return
		sleep 0.02
	done
	# shellcheck disable=SC2034
	MOCK_PORT=$(<"$file")
}

stop_mocks() {
	((${#MOCK_PIDS[@]} == 0)) || kill "${MOCK_PIDS[@]}"
	MOCK_PIDS=()
}

MOCK_PIDS=()
