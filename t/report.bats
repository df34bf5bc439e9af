#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031 # jq has variables of its own, and each test its store
load helpers

# The demo's loyalty programme, and the harder cases of t/fixtures/report. Tests only read them.
setup_file() {
	export HOME=$BATS_FILE_TMPDIR DEMO=$BATS_FILE_TMPDIR/demo.db HARD=$BATS_FILE_TMPDIR/hard.db
	META_STORE=$DEMO "$ROOT/scripts/demo/loyalty/load" >/dev/null
	META_STORE=$HARD "$FIXTURES/report/load" >/dev/null
}

# rows STORE FILTER ARGUMENT...: the filter's values for each row, with URNs as bare names.
rows() {
	meta-report "${@:3}" --store "$1" 2>/dev/null |
		jq -r "select(.kind == \"finding\") | [$2] | map(select(. != null)) | join(\" \")" |
		sed -E 's/urn:datacenter:[a-z]+:[a-z_]+\.//g'
}

@test "unused finds the demo's chain and column, and spares their look-alikes" {
	same "$(rows "$DEMO" '.code, .urn, .seconds, .jobs[]?, .upstream[]?' unused)" "\
unused_table dwd.coupon_clicks 90000 dwd.coupon_clicks ods.coupon_clicks
unused_table ods.coupon_clicks 0
unused_table ads.coupon_funnel 18000 ads.coupon_funnel dwd.coupon_clicks ods.coupon_clicks
unused_column ods.points.pager"
}

@test "unused looks back as far as it is told, and says unknown past the logs" {
	has "$(rows "$DEMO" .urn unused --days 20 --code unused_table)" ods.store_visits
	same "$(rows "$DEMO" .code unused --days 110)" unused_column
	has "$(rows "$DEMO" '.code, .urn, .reason, .logged_days' unused --now 2024-06-10)" "unknown ads.coupon_funnel short_log 90"
	has "$(rows "$DEMO" '.code, .urn' unused --now 2024-06-10 --missing-days 10)" "unused_table ads.coupon_funnel"
	has "$(rows "$DEMO" '.code, .urn' unused --now 2024-06-02)" "unused_table ads.coupon_funnel"
}

@test "unused knows every kind of reader, and of doubt" {
	same "$(rows "$HARD" '.urn, .code, .reason, .to_edit[]?' unused --where "db = 'u'" | sort)" "\
u.bare unknown bare_query
u.bare_out unused_table
u.behind_dead_view unused_table
u.broken_in unknown unparsed
u.checked unused_table
u.cols.lonely unused_column
u.cols.relayed unused_column cols
u.cols_out.relayed unused_column cols
u.cycle_a unused_table
u.cycle_b unused_table
u.dead_view unused_table
u.feeds_young unknown feeds
u.loop unused_table
u.parent unknown referenced
u.promised unknown promised
u.shard_cn unknown unparsed
u.side unused_table shared
u.unlogged unknown no_log
u.waited unknown waited_for"
}

@test "a reader that a user may not see keeps their table from being unused, and has no name" {
	cp "$HARD" "$META_STORE"
	meta-load <<<'{"kind":"relation","source":"vault","type":"consumes","src":"job:vault.audit","dst":"h.u.checked"}'
	meta-grant 'CREATE USER ann; GRANT SELECT ON h.u.* TO ann'
	run -0 rows "$META_STORE" '.urn, .code, .message' unused --as ann
	has "$output" "u.broken_in unknown the SQL of (hidden) may read it"
	has "$output" "u.dead_view unused_table"
	lacks "$output" u.checked
	lacks "$output" u.to_nowhere
	lacks "$output" u.exported
	local report
	for report in unused duplicates cost quality baseline; do
		run -0 meta-report "$report" --as ann
		lacks "$output" vault
		lacks "$output" job:h.
		lacks "$output" h.d.
	done
}

@test "duplicates finds the demo's table and metric, and not their look-alikes" {
	same "$(rows "$DEMO" '.code, .urn, .original, .columns.score, .saving' duplicates)" "\
duplicate_table ads.member_scores dws.member_points points 21.2
conflicting_metric active_members
conflicting_metric active_members"
}

@test "duplicates sees through spelling, copies and whole pipelines, but not through logic" {
	same "$(rows "$HARD" '.urn, .original, .code' duplicates --where "db = 'd'" | sort)" "\
d.base_respelt d.base duplicate_table
d.base_through_copy d.base duplicate_table
d.cte_b d.cte_a duplicate_table
d.sync_b d.sync_a possible_duplicate
d.top_b d.top_a duplicate_table"
}

@test "cost puts the demo's large and seldom read table first, and passes one that feeds much" {
	run -0 rows "$DEMO" '.code, .urn, .cost, .uses' cost
	same "${lines[0]}" "costly ods.store_visits 60 0.3"
	has "$output" "idle dwd.coupon_clicks 31 0"
	has "$output" "fair ods.points 40 210.3"
	has "$(rows "$DEMO" '.urn, .storage_cost, .compute_cost' cost --storage-price 1 --compute-price 2)" "dwd.coupon_clicks 300 50"
}

@test "cost shares a job's time, counts a twin's run once, and counts downstream once in a cycle" {
	same "$(rows "$HARD" '.urn, .seconds, .downstream_queries, .consumers' cost --days 1 --where "db = 'c'" | sort)" "\
c.left 54000 0 1
c.right 54000 0 1
c.top 0 0 1"
}

@test "quality scores tables and sources by their parts" {
	run -0 rows "$DEMO" '.code, .urn, .score, .parts.checks, .message' quality
	same "${lines[0]}" "table ods.coupon_clicks 0.13 0 1 of 1 checks fail or warn; no owner; no description; 2 of 2 columns have no comment"
	has "$output" "table dws.member_points 1 1 nothing is wanting"
	has "${lines[-1]}" "source urn:datacenter:source:loyalty 0.83 0.5"
	has "$(rows "$DEMO" '.urn, .parts.freshness' quality --now 2024-06-09)" "dws.member_points 0"
	same "$(meta-report quality --store "$DEMO" --by owner | jq -c 'select(.kind == "total") | keys' | sort -u)" \
		'["count","kind","of","owner","score"]'
}

@test "stored quality scores move the ranking of search, and yield to a monitor's own" {
	local table
	for table in a b; do
		echo '{"kind":"aspect","urn":"s.'$table'.orders","aspect":"properties","value":{}}'
	done | meta-load
	meta-set s.b.orders owner=li
	same "$(meta-search orders --limit 1 | jq -r '.urn // empty')" urn:datacenter:tab:s.a.orders
	meta-report quality --facts | meta-load
	same "$(meta-search orders --limit 1 | jq -r '.urn // empty')" urn:datacenter:tab:s.b.orders
	meta-load <<<'{"kind":"aspect","source":"z","urn":"s.a.orders","aspect":"quality","value":{"score":0.9}}'
	same "$(meta-query s.a.orders | jq .aspects.quality.score)" 0.9
	run -64 meta-report quality --facts --source s
	has "$output" 'the source "s" is in use'
}

@test "baseline follows the demo's critical path across midnight, and passes the safe promise" {
	same "$(rows "$DEMO" '.code, .urn, .deadline, .slack, .path[].job, .affected[]?' baseline)" "\
at_risk app_points 2024-05-30T17:00:00Z 600 dws.member_points ads.app_points points
safe refunds 2024-05-30T23:00:00Z 21300 ads.refunded_points"
}

@test "baseline forecasts a night that is under way, and knows one that has failed to come" {
	local filter='.code, .deadline, .finish, .path[].state'
	same "$(rows "$DEMO" "$filter" baseline --now '2024-05-31 23:00+08:00' --margin 10m --owner member-team)" \
		"safe 2024-05-31T17:00:00Z 2024-05-31T16:25:00Z waiting waiting"
	same "$(rows "$DEMO" "$filter" baseline --now '2024-05-31 00:38+08:00' --limit 1)" \
		"at_risk 2024-05-30T17:00:00Z 2024-05-30T16:48:00Z running waiting"
	has "$(rows "$DEMO" "$filter" baseline --now '2024-06-01 01:30+08:00' --limit 1)" "missed 2024-05-31T17:00:00Z"
}

@test "baseline keeps to daylight saving, late starts, failures and the slower of two inputs" {
	same "$(rows "$HARD" '.code, .urn, .slack, .path[]?.job, .troubled[]?' baseline)" "\
missed late_start -1200 late
at_risk blocked 4800 fails blocked fails
unknown bad_zone
unknown promised
safe summer_time 3600 slow joined"
}

# weekdays FIRST COUNT: the days from Monday to Friday among so many from the first.
weekdays() {
	jq -rn --arg first "$1" --argjson count "$2" '($first + "T00:00:00Z" | fromdate) + range($count) * 86400 |
		select(gmtime[6] | . > 0 and . < 6) | strftime("%F")'
}

@test "unused takes weekends and a holiday for quiet days, but not a month with no log" {
	printf '{"kind":"aspect","urn":"s.d.%s","aspect":"schema","value":{"columns":[{"name":"id"}]}}\n' read idle |
		meta-load
	log() {
		(echo time,user,sql && weekdays 2024-01-01 103 | grep -Ev "$1" | sed 's/$/ 10:00,li,SELECT id FROM d.read/') |
			meta-pull querylog - --source log --default-source s | meta-load
	}
	log 2024-02
	same "$(rows "$META_STORE" '.code, .urn, .reason' unused)" "unknown d.idle short_log"
	log '2024-02-1[2-6]'
	same "$(rows "$META_STORE" '.code, .urn, .logged_days' unused)" "unused_table d.idle 67"
	same "$(rows "$META_STORE" '.code, .urn' unused --missing-days 0)" "unknown d.idle"
	same "$(rows "$META_STORE" '.code, .urn' unused --days 110)" "unknown d.idle"
}

@test "baseline expects no run on a job's days of rest, and does on the day after" {
	{
		weekdays 2024-04-01 12 | jq -Rc '{kind: "aspect", urn: "run:s.j.\(.)", aspect: "run",
			value: {state: "success", started: "\(.)T02:00:00Z", ended: "\(.)T03:00:00Z"}}'
		echo '{"kind":"aspect","urn":"job:s.j","aspect":"properties","value":{}}'
		echo '{"kind":"aspect","urn":"baseline:s.b","aspect":"baseline","value":{"finish_by":"06:00","timezone":"UTC"}}'
		echo '{"kind":"relation","type":"monitors","src":"baseline:s.b","dst":"job:s.j"}'
	} | meta-load
	same "$(rows "$META_STORE" '.code, .deadline' baseline --now 2024-04-14T12:00Z)" "safe 2024-04-12T06:00:00Z"
	same "$(rows "$META_STORE" '.code, .deadline' baseline --now 2024-04-15T07:00Z)" "missed 2024-04-15T06:00:00Z"
}

@test "reports are narrowed and totalled, and are whole batches even when empty" {
	export META_STORE=$DEMO
	same "$(meta-report unused --by department --code unused_table --format csv 2>/dev/null)" "\
department,count,saving,bytes,seconds,unused_table,unused_column,unknown
marketing,2,36.1,327491256320,108000,2,0,0
,1,16,858993459200,0,1,0,0"
	same "$(rows "$DEMO" .urn cost --department FINANCE)" ads.refunded_points
	same "$(meta-report quality --owner nobody | meta-check batch | jq -r .kind | xargs)" "begin summary end"
	run -64 meta-report cost --where 'ownr = 1'
	run -64 meta-report unused --now someday
}

@test "each of many tables, which two threads read, keeps its own facts" {
	jq -nc 'def aspect($urn; $aspect; $value): {kind: "aspect", $urn, $aspect, $value};
		range(1; 1000) | aspect("s.d.t\(.)"; "stats"; {bytes: .}), aspect("s.d.t\(.)"; "business"; {owner: "u\(.)"}),
		aspect("run:s.j\(.).1"; "run"; {started: (1704067200 | todate), ended: (1704067200 + . | todate)}),
		{kind: "relation", type: "produces", src: "job:s.j\(.)", dst: "s.d.t\(.)"}' | meta-load
	same "$(rows "$META_STORE" '.bytes, .urn, .owner, .seconds / 30' cost | sort -n)" \
		"$(seq 999 | sed 's/.*/& d.t& u& &/')"
}

@test "a table with no rows says why" {
	echo '{"kind":"aspect","urn":"s.d.t","aspect":"properties","value":{}}' | meta-load
	has "$(meta-report cost --format table 2>&1)" "no rows: no table has a size"
	has "$(meta-report baseline --format csv 2>&1)" "no rows: the catalog has no baseline"
	has "$(meta-report quality --format table --owner nobody 2>&1)" "no rows: none meets the options"
}

@test "a name stays text in a spreadsheet and on a page" {
	export META_STORE=$HARD
	has "$(meta-report quality --where "db = 'x'" --format csv)" ",\"'=1+1 </script><b \"\"x\"\">\","
	run -0 meta-report quality --where "db = 'x'" --format html
	has "$output" "=1+1 &#60;/script&#62;&#60;b"
	lacks "$output" "<b "
}
