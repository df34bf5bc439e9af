#!/usr/bin/env bats
# The package, then the README's two commands, in a bare Debian that has no ../shared.
# FRESH_ROOT may name a folder in which to keep that Debian.
load ../helpers
load ../installed

setup_file() {
	export FRESH_ROOT=${FRESH_ROOT:-$BATS_FILE_TMPDIR/root}
}

setup() {
	((EUID == 0)) || skip "only root can make a Debian root"
	[[ -e $ROOT/.git ]] || skip "this is no clone"
}

inside() {
	"$ROOT/scripts/fresh-root" "$FRESH_ROOT" "$@"
}

@test "the package brings all that it needs, and takes all of its files away" {
	inside true
	make -s -j2 -C "$ROOT" deb DISTDIR="$FRESH_ROOT/tmp/package"
	inside sh -c 'apt-get -qq update && apt-get -qq install --no-install-recommends /tmp/package/*.deb'
	check_main_job /usr inside

	known=$(inside ldconfig -p)
	needed=$(grep -ahoE 'lib[a-z0-9]+\.so(\.[0-9]+)+' "$FRESH_ROOT"/usr/bin/meta-* | sort -u)
	has "$needed" librdkafka
	for library in $needed; do
		has "$known" "$library "
	done
	run -0 inside sh -c 'tar -czf /tmp/sql.tgz scripts/demo/sql && meta-pull sql /tmp/sql.tgz --source demo'
	has "$output" demo.dwd.orders

	inside apt-get -qq purge --autoremove metapipe
	same "$(find "$FRESH_ROOT/usr" -name '*metapipe*' -o -name 'meta-*')" ""
}

@test "scripts/quickstart installs, builds and answers" {
	run -0 inside scripts/quickstart
	has "$output" urn:datacenter:field:demo.ods.payments.refund
	[[ -f $FRESH_ROOT/tmp/metapipe/build/demo/site/index.html ]]
}

# These need a browser, servers, a terminal and ../shared. The others would double the suite's time.
@test "scripts/test installs what it needs, and skips with a reason what it cannot have" {
	run -0 inside scripts/test t/{map,pull-postgres,pull-mysql,explain,progress}.bats
	has "$output" "../shared is absent"
	has "$output" "MySQL needs micromamba"
	[[ ${lines[-1]} == [1-9]*" passed, 0 failed" ]]
}
