#!/usr/bin/env bats
# ssl-mode and the option files, on a server of the test's own, whose certificate can be changed.
# t/long/mysql-tls.bats runs the same on MySQL.

load helpers
load guards

setup_file() {
	local kind=${TLS_SERVER:-mariadb}
	export DIR=$BATS_FILE_TMPDIR/server PORT
	"$ROOT/scripts/services" has "$kind" || lack "$kind is not installed"
	make_certificates
	mkdir "$DIR"
	cp "$CERTS/server.pem" "$CERTS/server.key" "$DIR"
	printf '%s\n' "--ssl-ca=$CERTS/ca.pem" "--ssl-cert=$DIR/server.pem" "--ssl-key=$DIR/server.key" \
		>"$DIR/options"
	PORT=$("$ROOT/scripts/services" start "$kind" "$DIR" 3>&-)
	sql -e "CREATE DATABASE shop; CREATE TABLE shop.orders (id int);
		CREATE USER anyone IDENTIFIED BY 'p#ss word'; GRANT ALL ON *.* TO anyone;
		CREATE USER sealed IDENTIFIED BY 'p#ss word' REQUIRE SSL; GRANT ALL ON *.* TO sealed;
		CREATE USER certified IDENTIFIED BY 'p#ss word' REQUIRE X509; GRANT ALL ON *.* TO certified"
}

teardown_file() {
	"$ROOT/scripts/services" stop "$DIR"
}

setup() {
	isolate
	mkdir "$HOME"
	export MYSQL_PWD='p#ss word'
	TO=$PORT
}

teardown() {
	stop_mocks
}

# pulls STATUS USER [PARAMETERS]
pulls() {
	run "-$1" meta-pull mysql "mysql://$2@127.0.0.1:$TO/shop${3:+?$3}" --source shop
	(($1)) || has "$output" tab:shop.shop.orders
}

show_certificate() {
	cp "$CERTS/$1.pem" "$DIR/server.pem"
	cp "$CERTS/$1.key" "$DIR/server.key"
	MYSQL_PWD='' sql -e 'FLUSH SSL' 2>/dev/null || MYSQL_PWD='' sql -e 'ALTER INSTANCE RELOAD TLS'
}

@test "TLS is used where it is on offer, unless it is disabled" {
	pulls 0 sealed
	pulls 0 sealed ssl-mode=REQUIRED
	pulls 77 sealed "ssl-mode=DISABLED&ssl-ca=$CERTS/ca.pem"
	pulls 0 anyone sslMode=disabled
}

@test "the authority is checked from VERIFY_CA on, which ssl-ca alone means" {
	pulls 0 sealed "ssl-mode=VERIFY_CA&ssl-ca=$CERTS/ca.pem"
	pulls 0 sealed "ssl-mode=VERIFY_IDENTITY&ssl-ca=$CERTS/ca.pem"
	pulls 77 sealed "ssl-mode=VERIFY_CA&ssl-ca=$CERTS/other.pem"
	pulls 77 sealed "ssl-mode=VERIFY_IDENTITY&ssl-ca=$CERTS/other.pem"
	pulls 77 sealed "ssl-ca=$CERTS/other.pem"
	pulls 0 sealed "ssl-mode=REQUIRED&ssl-ca=$CERTS/other.pem"
}

@test "the name is checked by VERIFY_IDENTITY alone" {
	show_certificate misnamed
	pulls 0 sealed "ssl-mode=VERIFY_CA&ssl-ca=$CERTS/ca.pem"
	pulls 77 sealed "ssl-mode=VERIFY_IDENTITY&ssl-ca=$CERTS/ca.pem"
	show_certificate server
}

@test "a client's certificate is shown" {
	pulls 77 certified
	pulls 0 certified "ssl-mode=REQUIRED&ssl-cert=$CERTS/client.pem&ssl-key=$CERTS/client.key"
}

@test "a server that offers no TLS is sent not one byte, from REQUIRED on" {
	for fault in strip-plugins strip-tls; do
		start_mock relay.py "$PORT" sent "$fault"
		TO=$MOCK_PORT
		for mode in REQUIRED VERIFY_CA VERIFY_IDENTITY; do
			pulls 77 anyone "ssl-mode=$mode&ssl-ca=$CERTS/ca.pem"
			has "$output" "SSL is required"
		done
	done
	[[ ! -e sent ]]
	pulls 0 anyone
	grep -qa anyone sent
}

@test "a socket is in plain text unless TLS is required" {
	run -77 meta-pull mysql "mysql://sealed@/shop?socket=$DIR/sock" --source shop
	meta-pull mysql "mysql://sealed@/shop?socket=$DIR/sock&ssl-mode=REQUIRED" --source shop >/dev/null
}

@test "option files give the same settings, and the address wins over them" {
	unset MYSQL_PWD
	mkdir more
	cat >"$HOME/.my.cnf" <<-EOF
		[client]
		user = sealed
		password = "p#ss word" # a comment
		host=127.0.0.1
		port=$PORT
		ssl-mode=DISABLED
		no-such-option
		!includedir $PWD/more
		[mysqld]
		ssl-mode=NONSENSE
	EOF
	run -77 meta-pull mysql mysql:///shop --source shop
	printf '[metapipe]\r\nloose_ssl_mode = verify_identity\r\nssl_ca=%s\r\n' "$CERTS/ca.pem" >more/tls.cnf
	meta-pull mysql mysql:///shop --source shop >/dev/null
	pulls 77 sealed "ssl-ca=$CERTS/other.pem"
	pulls 77 sealed ssl-mode=DISABLED
	printf '[client]\nssl-verify-server-cert\nssl-ca=%s\n' "$CERTS/other.pem" >more/tls.cnf
	pulls 77 anyone
}

@test "MariaDB's switches never make an authority idle, and a later one wins" {
	# with STATUS USER PARAMETERS OPTION...
	with() {
		printf '%s\n' '[client]' "${@:4}" >"$HOME/.my.cnf"
		pulls "${@:1:3}"
	}
	with 77 anyone "" ssl "ssl-ca=$CERTS/other.pem"
	with 0 sealed "" ssl "ssl-ca=$CERTS/ca.pem"
	for option in ssl skip-ssl ssl-mode=REQUIRED; do
		with 77 anyone "ssl-ca=$CERTS/other.pem" $option
		with 0 sealed "ssl-ca=$CERTS/ca.pem" $option
	done
	with 77 sealed "" ssl skip-ssl
	with 0 sealed "" skip-ssl enable-ssl
	with 64 anyone "" ssl-verify-server-cert
	with 0 sealed "" ssl-verify-server-cert disable_ssl_verify_server_cert
}

@test "the store takes the same settings" {
	local store="mysql://sealed@127.0.0.1:$PORT/catalog?ssl-mode=VERIFY_IDENTITY"
	echo '{"kind":"aspect","urn":"urn:datacenter:tab:a.b.c","aspect":"properties","value":{"name":"c"}}' |
		meta-load --store "$store&ssl-ca=$CERTS/ca.pem" >/dev/null
	run -77 meta-query --store "$store&ssl-ca=$CERTS/other.pem" a.b.c
}

@test "a mistaken setting is refused, with its place" {
	pulls 64 anyone ssl-mode=REQUIRE
	has "$output" 'ssl-mode cannot be "REQUIRE"'
	pulls 64 anyone ssl-mode=VERIFY_CA
	has "$output" 'needs ssl-ca'
	pulls 64 anyone ssl-ca=nowhere.pem
	has "$output" 'ssl-ca "nowhere.pem": No such file'
	pulls 64 anyone password=hunter2
	has "$output" 'no parameter "password"'
	lacks "$output" hunter2
	printf '[client]\n\nssl-mode=on\n' >"$HOME/.my.cnf"
	pulls 64 anyone
	has "$output" '.my.cnf:3: ssl-mode cannot be "on"'
	echo "!include $HOME/.my.cnf" >"$HOME/.my.cnf"
	pulls 65 anyone
	has "$output" 'over 10 deep'
}

@test "a server that stalls within TLS gives 75" {
	start_mock relay.py "$PORT" sent stall-after 3000
	TO=$MOCK_PORT
	pulls 75 sealed read-timeout=2
	has "$output" "silent for 2 seconds"
}
