#!/usr/bin/env bats
# More runs than a load plans at once (lib/sync/slices.c), or a prune judges at once.
load ../helpers

JOBS=4000
DAYS=40

# backfill STATE: jobs, and their runs by day. The first run comes again at the end, in that state.
backfill() {
	awk -v jobs="$JOBS" -v days="$DAYS" -v last="$1" 'function run(job, day, state) {
		printf "{\"kind\":\"aspect\",\"urn\":\"run:cron.j%d.%d\",\"aspect\":\"run\",\"value\":" \
		    "{\"state\":\"%s\",\"started\":\"2020-01-01T00:%02d:00Z\"}}\n", job, day, state, day
	} BEGIN {
		print "{\"kind\":\"begin\",\"source\":\"cron\"}"
		for (job = 0; job < jobs; job++)
			printf "{\"kind\":\"aspect\",\"urn\":\"job:cron.j%d\",\"aspect\":\"properties\",\"value\":{}}\n", job
		for (day = 0; day < days; day++)
			for (job = 0; job < jobs; job++)
				run(job, day, "success")
		run(0, 0, last)
		print "{\"kind\":\"scope\",\"under\":\"source:cron\",\"covers\":[\"properties\"]}"
		printf "{\"kind\":\"end\",\"count\":%d}\n", jobs * (days + 1) + 2
	}'
}

counts() {
	jq -c '[.load, .added, .changed, .deleted, .unchanged]'
}

backfill_is_one_load() {
	local facts=$((JOBS * (DAYS + 1)))
	backfill success >first
	backfill failed >second
	same "$(meta-load --dry-run first | counts)" "[null,$facts,0,0,0]"
	same "$(meta-load first | counts)" "[1,$facts,0,0,0]"
	meta-diff second >changes
	same "$(jq -r 'select(.op) | "\(.op) \(.urn) \(.value.state)"' changes)" \
		"change urn:datacenter:run:cron.j0.0 failed"
	same "$(meta-load changes | counts)" "[2,0,1,0,$((facts - 1))]"
	same "$(meta-admin prune --runs 1d --keep-runs $((DAYS - 1)) | jq .runs)" $JOBS
	# The pruned runs stay so, and both records of the first count as unchanged.
	same "$(meta-load second | counts)" "[4,0,0,0,$((facts + 1))]"
	same "$(meta-query --type run --count | jq .count)" $((JOBS * (DAYS - 1)))
	same "$(meta-export | grep -c '"aspect":"run"')" $((JOBS * (DAYS - 1)))
	same "$(meta-admin prune --runs 1d --keep-runs 1 --dry-run | jq -s 'last.runs')" $((JOBS * (DAYS - 2)))
	same "$(meta-admin prune --runs 1d --keep-runs 1 | jq -c '[.load, .runs]')" "[5,$((JOBS * (DAYS - 2)))]"
	same "$(meta-query --type run | jq -r .urn | grep -c "\.$((DAYS - 1))$")" $JOBS
	same "$(meta-query --type run --count | jq .count)" $JOBS
	meta-check store --skip silent_source
}

@test "a backfill is one load, on SQLite" {
	backfill_is_one_load
}

@test "a day's runs lie in the order of their names" {
	JOBS=6000 DAYS=1 backfill success | meta-load >/dev/null
	sqlite3 "$META_STORE" "SELECT name FROM mp_entity WHERE name LIKE 'run:%' ORDER BY id" >names
	same "$(wc -l <names)" 6000
	LC_ALL=C sort -c names
}

@test "a backfill says which of its runs lie dormant" {
	backfill success | meta-load >/dev/null
	printf '%s\n' '{"kind":"begin","source":"cron"}' '{"kind":"scope","under":"source:cron","covers":["run"]}' \
		'{"kind":"end","count":1}' | meta-load --force >/dev/null
	run -0 meta-load < <(backfill success | sed '1s/cron/other/; /"kind":"scope"/s/source:cron/source:other/')
	has "$output" "(and $((JOBS * DAYS - 1)) more) lie dormant"
}

@test "a prune keeps each job's last runs, where a page ends among them" {
	JOBS=14000 backfill success | meta-load >/dev/null
	same "$(meta-admin prune --runs 1d --keep-runs 2 | jq .runs)" $((14000 * (DAYS - 2)))
	same "$(meta-query --type run | jq -r .urn | sed 's/.*\.//' | sort | uniq -c | xargs)" \
		"14000 $((DAYS - 2)) 14000 $((DAYS - 1))"
}

@test "a backfill is one load, on MariaDB" {
	use_store mariadb
	backfill_is_one_load
}
