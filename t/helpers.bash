# What every bats file loads. scripts/test sets TEST_BIN (the commands under test), and
# MARIADB_PORT, MYSQL_PORT, POSTGRES_PORT and CLICKHOUSE_PORT for the servers that it has started.
# $TEST_TOOLS has a jq that starts sooner than Debian's: unset it first to test with that one.
# shellcheck shell=bash
bats_require_minimum_version 1.5.0

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
SHARED=$(realpath -m "${TEST_SHARED:-$ROOT/../shared}")
FIXTURES=$ROOT/t/fixtures
PATH=${TEST_BIN:-$ROOT/build/bin}:${TEST_TOOLS:+$TEST_TOOLS:}$PATH
export ROOT SHARED FIXTURES LC_ALL=C.UTF-8

# Each test has an empty folder, a home and a SQLite store of its own.
isolate() {
	cd "$BATS_TEST_TMPDIR" || return
	export HOME=$BATS_TEST_TMPDIR/home META_STORE=$BATS_TEST_TMPDIR/store.db
	unset META_TENANT META_SOURCES META_DICTIONARY META_STORE_PASSWORD MYSQL_PWD XDG_CONFIG_HOME XDG_DATA_HOME
	unset "${!PG@}"
	set -o pipefail
	# A sanitizer's report is named after the test that caused it.
	if [[ ${TEST_REPORTS:-} ]]; then
		ASAN_OPTIONS+=:log_path=$TEST_REPORTS/test-$BATS_TEST_NUMBER
		UBSAN_OPTIONS+=:log_path=$TEST_REPORTS/test-$BATS_TEST_NUMBER
	fi
}

setup() {
	isolate
}

# Skips the test for want of something optional. In CI nothing is optional.
lack() {
	if [[ ${CI:-} == true ]]; then
		echo "CI must run this test, but $1" >&2
		return 1
	fi
	skip "$1"
}

need_shared() {
	((BASHPID == $$)) || { echo "need_shared cannot skip a test from a subshell" >&2 && return 1; }
	[[ -d $SHARED/data ]] || lack "../shared is absent"
}

# Chooses the server, mariadb, mysql, postgres or clickhouse, that `sql` and `new_database` use.
use_server() {
	local variable=${1^^}_PORT
	SERVER=$1
	PORT=${!variable:-}
	[[ $PORT ]] || lack "no $1 server runs (scripts/test starts them; MySQL needs micromamba)"
}

# sql [DATABASE] [-e STATEMENTS]: the client, on the chosen server. Without -e it reads them.
sql() {
	case ${SERVER:-} in
	postgres | clickhouse) ;;
	*)
		mariadb --no-defaults -h127.0.0.1 -P"$PORT" -uroot --default-character-set=utf8mb4 -NB "$@"
		return
		;;
	esac
	local database='' text
	while (($#)); do
		if [[ $1 == -e ]]; then
			text=$2
			shift
		else
			database=$1
		fi
		shift
	done
	"${SERVER}_sql" "$database" "${text-$(cat)}"
}

postgres_sql() {
	PGOPTIONS=--client-min-messages=warning psql -XwqAt -F $'\t' -v ON_ERROR_STOP=1 \
		-h 127.0.0.1 -p "$PORT" -U root "${1:-postgres}" <<<"$2"
}

# The server takes one statement a request, so the text is cut at each ; that ends a line.
clickhouse_sql() {
	local statement rest=$2$';\n'
	while [[ $rest ]]; do
		statement=${rest%%$';\n'*}
		rest=${rest#*$';\n'}
		[[ $statement == *[[:alpha:]]* ]] || continue
		curl -sS --fail-with-body --noproxy '*' --data-binary "$statement" \
			"http://127.0.0.1:$PORT/?database=${1:-default}" || return
	done
}

# Makes an empty database, and prints its name.
new_database() {
	local name=t${BASHPID}_$RANDOM$RANDOM
	sql -e "CREATE DATABASE $name" && echo "$name"
}

database_url() {
	case ${SERVER:-} in
	postgres) echo "postgres://root@127.0.0.1:$PORT/$1" ;;
	clickhouse) echo "http://127.0.0.1:$PORT/$1" ;;
	*) echo "mysql://root@127.0.0.1:$PORT/$1" ;;
	esac
}

# Points META_STORE at a new store: sqlite, mariadb or mysql.
use_store() {
	if [[ $1 == sqlite ]]; then
		META_STORE=$BATS_TEST_TMPDIR/store$RANDOM$RANDOM.db
	else
		use_server "$1"
		META_STORE=$(database_url "$(new_database)")
	fi
}

# same GOT WANTED
same() {
	diff -u --label wanted --label got <(printf '%s\n' "$2") <(printf '%s\n' "$1") >&2
}

# has TEXT PART
has() {
	[[ $1 == *"$2"* ]] && return
	printf 'missing: %s\n     in: %s\n' "$2" "$1" >&2
	return 1
}

# lacks TEXT PART
lacks() {
	[[ $1 != *"$2"* ]] && return
	printf 'unwanted: %s\n      in: %s\n' "$2" "$1" >&2
	return 1
}
