#!/usr/bin/env bats
# shellcheck disable=SC2016 # rules have $names of their own
load helpers

setup_file() {
	export RISK_STORE=$BATS_FILE_TMPDIR/risk.db
	META_STORE=$RISK_STORE "$ROOT/scripts/demo/risk/load" >/dev/null
}

setup() {
	isolate
	cp "$RISK_STORE" "$META_STORE"
}

# Prints the code, the name and what is related of each finding in $output.
found() {
	jq -r "select(.kind == \"finding\" and (${1:-true})) | [.code, .urn, .related[]?] |
		map(sub(\".*:(risk.)?\"; \"\")) | join(\" \")" <<<"$output"
}

edge() {
	echo "{\"kind\":\"relation\",\"type\":\"derives\",\"src\":\"$1\",\"dst\":\"$2\"}"
}

aspect() {
	echo "{\"kind\":\"aspect\",\"urn\":\"$1\",\"aspect\":\"$2\",\"value\":$3}"
}

@test "the default rules find each planted case, and no look-alike, on either kind of store" {
	local wanted='reads_higher_layer dwd_risk.dwd_large_loans dws_risk.dws_borrowers
lower_security_level ads_risk.ads_watch_list.id_card ods_risk.ods_loans.id_card
missing_owner dwd_risk.refusals
missing_comment dwd_risk.refusals
wrong_layer_prefix dwd_risk.dws_scores
skips_layer ads_risk.ads_daily_total ods_risk.ods_loans
missing_column_comment dwd_risk.refusals dwd_risk.refusals.reason
missing_lifecycle dwd_risk.refusals
missing_layer_prefix dwd_risk.refusals'
	run -1 meta-check rules
	same "$(found)" "$wanted"
	has "$output" '"message":"id_card has the level internal, and takes data of the level secret from risk.ods_risk.ods_loans.id_card","severity":"error","owner":"risk-team"'
	has "$output" '"rules":9,"error":2,"warning":4,"info":3,"known":0,"problems":0}'
	use_store mariadb
	"$ROOT/scripts/demo/risk/load" >/dev/null
	run -1 meta-check rules
	same "$(found)" "$wanted"
}

@test "a layer is known by a table's prefix where its database has none, and only true branches are related" {
	{
		edge h.dw.ods_a h.dw.dwd_b
		edge h.dw.dwd_a h.dw.dwd_b
		edge h.dw.ads_a h.dw.dwd_b
		edge h.dw.odsa h.dw.ads_a
		edge h.dw.dws_a h.dw.dim_a
		edge h.dwd.dim_b h.trade_ads.ads_b
		edge h.dwd.ods_c h.dws.dws_c
	} | meta-load >/dev/null
	run -1 meta-check rules --where "source = 'h'"
	same "$(found '.code | test("layer")')" 'reads_higher_layer h.dw.dwd_b h.dw.ads_a
wrong_layer_prefix h.dwd.ods_c'
}

@test "levels: a table's, a database's, a tag's, a person's own, and an order of one's own" {
	{
		aspect h.a.t security '{"level":"L4"}'
		aspect h.a.t.phone business '{"tags":["PII"]}'
		aspect h.a.u.mail security '{"sensitive":true}'
		aspect db:h.open security '{"level":1}'
		aspect h.b.t security '{"level":"L3"}'
		aspect h.b.t.masked security '{"level":"L1"}'
		edge h.a.t.phone h.mid.t.phone
		edge h.mid.t.phone h.b.t.phone
		edge h.a.t.plain h.b.t.plain
		edge h.a.u.mail h.b.t.mail
		edge h.a.u.mail h.open.t.mail
		edge h.a.t.phone h.b.t.masked
		edge h.b.t.masked h.open.t.masked
	} | meta-load >/dev/null
	run -1 meta-check rules --where "source = 'h'"
	same "$(found '.code == "lower_security_level"')" 'lower_security_level h.b.t.masked h.a.t.phone
lower_security_level h.b.t.phone h.a.t.phone
lower_security_level h.open.t.mail h.a.u.mail'
	run -1 meta-check rules --levels secret,internal,public --where "source = 'risk'"
	same "$(found '.code == "lower_security_level"')" ''
}

@test "a level that the order lacks is a problem, and never a silent pass" {
	meta-set risk.ads_risk.ads_watch_list security.level=intrenal >/dev/null
	run -69 meta-check rules --where "db = 'ads_risk'" --fail-on error
	has "$output" '"code":"unknown_level","message":"level \"intrenal\", as on urn:datacenter:field:risk.ads_risk.ads_watch_list.'
	run -69 meta-check rules --where "db = 'ads_risk'" --fail-on error --format table
	has "$output" "give the order with --levels"
}

@test "--where takes a column by its table too, and warns if it takes nothing" {
	echo '{"code":"c","where":"type = '"'field'"' AND name = '"'id_card'"'"}' >r.json
	run -1 meta-check rules --defaults r.json --where "owner = 'risk-team' AND db = 'ads_risk'" --fail-on error
	same "$(found '.urn | test("field")')" 'lower_security_level ads_risk.ads_watch_list.id_card ods_risk.ods_loans.id_card
c ads_risk.ads_watch_list.id_card'
	run -0 meta-check rules --defaults r.json --where "owner = 'rsik-team'"
	has "$output" "no table or other entity meets --where"
}

@test "a file of rules may start with a byte order mark" {
	for rules in '[{"code":"a","where":"owner IS NULL"}]' '{"code":"a","where":"owner IS NULL"}'; do
		run -1 meta-check rules - <<<$'\xef\xbb\xbf'"$rules"
		has "$(found)" "a dwd_risk.refusals"
	done
}

@test "known findings do not fail, until something new is related" {
	run -1 meta-check rules
	echo "$output" >known
	run -0 meta-check rules --known known
	has "$output" '"error":0,"warning":0,"info":0,"known":9,"problems":0}'
	edge risk.ads_risk.ads_grades risk.dwd_risk.dwd_large_loans | meta-load >/dev/null
	run -1 meta-check rules --known known
	same "$(found '.known | not')" \
		'reads_higher_layer dwd_risk.dwd_large_loans ads_risk.ads_grades dws_risk.dws_borrowers'
	echo '{"code":"reads_higher_layer","urn":"risk.dwd_risk.dwd_large_loans"}' >excused
	run -0 meta-check rules --known known --known excused
	run -0 meta-check rules --fail-on error --where "name = 'refusals'"
	run -1 meta-check rules --fail-on warning --where "name = 'refusals'"
	echo '{"code":"x"}' >bad
	run -65 meta-check rules --known bad
	has "$output" 'bad:1: a known finding needs'
}

@test "a user's rules, in each form of file" {
	local file rule='{"code":"id","severity":"ERROR","type":"field","where":"name = '\''id_hash'\'' AND tab($ads)","message":"{{{name}}: {tab.owner}, {tags}, {properties.position}"}'
	echo "$rule" >one.ndjson
	jq -s . one.ndjson >list.json
	jq '{rules: [.]}' one.ndjson >book.json
	jq -r '"Our rules\r\n\r\n Code ;Severity;TYPE;Where;Message\r", "\(.code);\(.severity);\(.type);\(.where);\(.message)\r"' \
		one.ndjson >sheet.csv
	for file in one.ndjson list.json book.json sheet.csv; do
		run -1 meta-check rules $file --format csv
		same "$output" 'severity,code,urn,owner,message
error,id,urn:datacenter:field:risk.ads_risk.ads_watch_list.id_hash,risk-team,"{id_hash}: risk-team, none, 2"'
	done
}

@test "a sheet may be in GBK and have remarks, and JSON may have nulls and padding" {
	printf '%s\n' code,where,message,备注 "a,name = 'refusals',无主,旧" | iconv -t GBK >r.csv
	run -1 meta-check rules r.csv --encoding GBK
	has "$output" '"message":"无主"'
	has "$output" '"备注" is no part of a rule'
	echo '{"code":"a","where":"owner IS NULL","severity":" error ","message":null}' >r.json
	run -1 meta-check rules r.json
	has "$output" '"message":"refusals breaks this rule","severity":"error"'
}

@test "a file changes the default rules and definitions, and --list gives a file that does the same" {
	cat >mine.json <<-'END'
		{"define": {"scratch": "name LIKE '%refusals' OR name = '$x'"},
		 "rules": [{"code": "skips_layer", "severity": "off"}, {"code": "missing_lifecycle", "severity": "error"}]}
	END
	meta-check rules --defaults mine.json --list >all.json
	run -1 meta-check rules all.json
	same "$(found '.severity == "error"' | cut -d' ' -f1 | xargs)" \
		'reads_higher_layer lower_security_level missing_lifecycle'
	same "$(found '.severity != "error"')" 'wrong_layer_prefix dwd_risk.dws_scores'
}

@test "a mistake in a file is named with its place" {
	local rules message
	while IFS='|' read -r rules message; do
		echo "$rules" >r.json
		run -65 meta-check rules r.json
		has "$output" "$message"
		lacks "$output" '"end"'
	done <<-'END'
		[{"code":"a","where":"ownr IS NULL"}]|r.json: rule 1 (a): where:
		{"code":"a","wher":"x"}|did you mean "where"?
		{"where":"owner IS NULL"}|r.json:1: a rule needs a "code"
		{"code":"a"}|a rule needs a "where"
		{"code":"a","where":"$dwz"}|$dwz is not defined
		{"code":"a","where":"$ods","severity":"high"}|"high" is not error
		{"code":"a","where":"$ods","message":"{nam}"}|(a): message:
		{"define":{"a":"$a OR $a"},"rules":[{"code":"a","where":"$a"}]}|$a is defined by itself
		[{"code":"a","where":"$ods"},{"code":"a"}]|the code "a" comes twice
		[]|hold no rule
		{"code":"missing_owner","severity":"off"}|give --defaults
		{"code":"a","where":"$ods","severity":"off"}|every rule is off
		{"kind":"begin"}|after --known
	END
	run -64 meta-check rules --where "ownr = 1"
	run -65 meta-check rules --defaults - <<<'{"code":"missing_ownr","severity":"off"}'
	run -64 meta-check rules --list --format csv
	has "$output" 'see "meta-check rules --help"'
}

@test "the graph index, even when it is behind, gives the same findings as the store" {
	meta-reindex graph >/dev/null
	edge risk.ads_risk.ads_watch_list.id_card risk.ods_risk.ods_loans.id_card | meta-load
	local indexed
	indexed=$(meta-check rules --format csv 2>/dev/null || true)
	rm "$META_STORE.graph"
	has "$indexed" reads_higher_layer,urn:datacenter:tab:risk.ods_risk.ods_loans
	same "$indexed" "$(meta-check rules --format csv || true)"
}
