#!/usr/bin/env bats
# Reports and rules read with two threads (lib/query/crew.h). Here they run under ThreadSanitizer,
# on a catalog of many pages.
load ../helpers

RACES=$ROOT/build/races/bin

setup_file() {
	make -s -j2 -C "$ROOT" SANITIZE=1 SANITIZERS='-O1 -g1 -fsanitize=thread' BUILD=build/races \
		build/races/bin/meta-{report,check}
}

# A race is a report on standard error, and status 66.
reports_have_no_race() {
	local report
	awk -v tables=1500 -f "$ROOT/scripts/benchmarks/catalog.awk" >catalog
	meta-load catalog
	awk -f "$ROOT/scripts/benchmarks/platform.awk" catalog | meta-lineage parse | meta-load
	for report in unused cost quality baseline duplicates; do
		"$RACES/meta-report" "$report" >found
		[[ -s found ]]
	done
	run -1 "$RACES/meta-check" rules --defaults
	"$RACES/meta-report" site site
}

@test "the two threads do not race, on SQLite" {
	reports_have_no_race
}

@test "the two threads do not race, on MariaDB" {
	use_store mariadb
	reports_have_no_race
}
