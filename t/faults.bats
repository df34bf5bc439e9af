#!/usr/bin/env bats
# Kills, full disks, cut connections, deadlocks and crowds: a seeded share of long/faults.bats, and
# the moments that chance would seldom meet.
# shellcheck disable=SC2030,SC2031 # it takes the functions between tests for their continuation
load helpers
load fixtures/store/records
load fixtures/faults/trials
load fixtures/faults/crowd

PUBLISHING="UPDATE mp_meta SET revision"

setup_file() {
	make_inputs 40
}

teardown() {
	stop_all
}

@test "on SQLite a killed command shows all or nothing, and a rerun finishes it" {
	begin_with sqlite
	try_each_command kills 1 0 0 3 2 1 0 2
}

@test "on MariaDB a killed command shows all or nothing, and a rerun finishes it" {
	begin_with mariadb
	try_each_command kills 1 0 0 3 0 1 0 0
}

@test "those trials fail for a command that shows half of its work" {
	begin_with sqlite
	meta-admin migrate
	# The second batch is the larger, so the middle of the work falls between the two.
	table dw.a | batch other >small
	# In the background, since a test of its status would keep `set -e` from ending it.
	try kills 1 meta-load small day1 >report 2>&1 3>&- &
	wait $! || true
	has "$(<report)" "view is none of: view.before view.after"
}

@test "a load is on the disk before it says so" {
	begin_with sqlite
	meta-load day1
	# While another connection is open, no checkpoint syncs the log in the commit's stead.
	coproc sqlite3 live/store.db 3>&-
	echo "SELECT 1 FROM mp_meta;" >&"${COPROC[1]}"
	read -r <&"${COPROC[0]}"
	with_fault none '@(* *-wal|write */out)' 0 meta-load day2 >out
	same "$(grep -v ^truncate steps | tail -2 | sed 's/ .*\// /' | xargs)" "sync store.db-wal write out"
	echo .quit >&"${COPROC[1]}"
}

@test "a reindex with nothing to do still removes what a killed one left, but no live one's draft" {
	begin_with sqlite
	meta-load day1
	meta-reindex
	run -137 with_fault kill "$WRITING_INDEX" 1 meta-reindex --full
	flock live/store.db.graph.new meta-reindex
	[[ -s live/store.db.graph.new ]]
	same "$(meta-reindex | jq .built | xargs)" "false false"
	[[ ! -e live/store.db.graph.new ]]
}

@test "a full disk under the store or its indexes is named, and a rerun with room finishes" {
	begin_with sqlite
	try_each_command fills 0 0 1 2 0 0 0 0
}

@test "a prune that had no room to compact says so, and the next one compacts" {
	local size writes
	begin_with sqlite
	{ many 500 1 | batch hive && many 500 2 | batch hive; } | meta-load
	size=$(stat -c %s live/store.db)
	save
	with_fault none 'write *-wal' 0 meta-admin prune --history 0
	writes=$(wc -l <steps)
	restore
	run -74 with_fault full 'write *-wal' "$writes" meta-admin prune --history 0
	has "$output" "store live/store.db: it is pruned, but cannot be compacted: database or disk is full"
	same "$(meta-admin prune --history 0 | jq .history)" 0
	(($(stat -c %s live/store.db) < size))
}

@test "a store on a full disk can be read" {
	begin_with sqlite
	meta-load day1
	answers >wanted
	rm live/*.graph live/*.search
	with_fault full "write $PWD/live/*" 1 answers | cmp - wanted
	has "$(<said)" "No space left on device"
	run -74 with_fault full "write $PWD/live/*" 1 meta-admin undo 1
	has "$output" "No space left on device"
}

@test "a full folder for temporary files is named, and nothing changes" {
	local message="cannot write a temporary file in \"$PWD/tmp\": No space left on device"
	begin_with sqlite
	many 12000 1 >large
	run -74 with_fault full "write $PWD/tmp/*" 1 meta-load large
	has "$output" "$message"
	same "$(find live tmp -type f)" ""
	meta-load day1
	run -74 with_fault full "write $PWD/tmp/*" 1 meta-pull querylog - --source log <large
	has "$output" "$message"
}

@test "a command whose summary is lost says that its work is stored" {
	local command
	begin_with sqlite
	for command in "meta-load day1" "meta-set hive.dw.t1 owner=li" "meta-admin undo 2"; do
		run -74 bash -c "$command >/dev/full"
		has "$output" "the work is done and stored"
	done
	run -74 bash -c "meta-load --dry-run day2 >/dev/full"
	lacks "$output" stored
	same "$(store_sql "SELECT revision FROM mp_meta")" 3
}

@test "a command whose connection is cut tells the truth, and a rerun finishes it" {
	begin_with mariadb
	start_proxy
	meta-load day1
	save
	try cut_reads 1 meta-search 订单
	try cuts 2 meta-load day2
}

@test "a load that is cut off as it publishes finds out whether it did" {
	begin_with mariadb
	start_proxy
	meta-load day1
	try cuts_at_the_end "$PUBLISHING" meta-load day2
}

@test "a load that cannot find that out says so, and its batch is not loaded twice" {
	begin_with mariadb
	start_proxy
	cut_next "after $PUBLISHING" refuse
	run -75 meta-load day1
	has "$output" "load 1 may have been published"
	same "$(meta-load day1 | jq -c '[.load, .repeated]')" "[1,1]"
}

# The other load takes the same revision and row ids.
@test "a load that has lost its lock writes no more, even if the client is told to reconnect" {
	begin_with mariadb
	meta-load day1
	echo reconnect=1 >>~/.my.cnf
	aspect lake.dw.other stats '{"rows":1}' >other
	cat >intrude <<-EOF
		holder=\$(meta-load --wait 0 other 2>&1 | sed -n 's/.*locked by connection //p')
		mariadb --no-defaults -h127.0.0.1 -P$PORT -uroot -e "KILL \$holder" && meta-load other
	EOF
	run -75 with_fault "sh intrude" 'send INSERT INTO mp_load*' 1 meta-load day2
	lacks "$output" "may have"
	same "$(store_sql "SELECT count(*) FROM mp_load") $(ids --type tab | wc -w)" "2 41"
	meta-check store
}

@test "a load that loses a deadlock changes nothing, and a rerun finishes it" {
	begin_with mariadb
	meta-load day1
	try deadlocks 1 meta-load day2
}

@test "a reader that a load and a reindex overtake keeps to its revision" {
	begin_with sqlite
	meta-load day1
	meta-reindex
	save
	try overtakes 1 meta-lineage down hive.dw.t0
	try overtakes 1 meta-search 订单 --limit 1000
}

@test "a reader fails if a prune erases what it is reading" {
	begin_with mariadb
	meta-load day1
	run -75 with_fault "meta-load day2 && meta-admin prune --history 0" 'send SELECT row_id, writer, type*' 1 meta-export
	has "$output" "load 1 was pruned while it was being read"
	lacks "$output" '"end"'
	run -75 with_fault "meta-set hive.dw.t1 owner=wu && meta-admin prune --history 0" 'send SELECT row_id, writer, name*' 1 meta-export datahub
	has "$output" "was pruned while it was being read"
	for reader in "meta-show hive.dw.t1" "meta-query hive.dw.t1" "meta-report cost" "meta-lineage impact --drop hive.dw.t1"; do
		# shellcheck disable=SC2086 # a command and its words
		run -75 with_fault "meta-set hive.dw.t1 owner=u$RANDOM && meta-admin prune --history 0" 'send SELECT row_id, id, flags*' 1 $reader
		has "$output" "was pruned while it was being read"
	done
	for writer in "meta-diff day2" "meta-lineage propagate" "meta-report quality --facts"; do
		# shellcheck disable=SC2086
		run -75 with_fault "meta-set hive.dw.t1 owner=u$RANDOM && meta-admin prune --history 0" 'send SELECT row_id, id, flags*' 1 $writer
		lacks "$output" '"kind":"end"'
	done
}

@test "eight loaders take turns on SQLite, and eight readers see whole loads" {
	begin_with sqlite
	crowd 1 50
}

@test "eight loaders take turns on MariaDB, and eight readers see whole loads" {
	begin_with mariadb
	crowd 1 50
}

@test "a reader's check fails for half a batch, for two versions and for a lost load" {
	echo "s1 2" >promised
	run -0 check_sight 2 promised <(printf 's1.dw.v2_t%s\n' 1 2)
	run -1 check_sight 2 promised <(printf 's1.dw.v2_t%s\n' 1)
	run -1 check_sight 2 promised <(printf 's1.dw.v%s\n' 1_t1 2_t2)
	run -1 check_sight 2 promised <(printf 's1.dw.v1_t%s\n' 1 2)
}
