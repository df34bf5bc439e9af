#!/usr/bin/env bats
# All that ../faults.bats takes a share of, and the faults that need a server or a disk of their own.
# shellcheck disable=SC2030,SC2031 # it takes the functions between tests for their continuation
load ../helpers
load ../fixtures/store/records
load ../fixtures/faults/trials
load ../fixtures/faults/crowd

setup_file() {
	make_inputs 150
}

teardown() {
	stop_all
	[[ ${DISK_PID:-} ]] || return 0
	on_disk "$ROOT/scripts/services" stop server
	kill "$DISK_PID"
}

@test "200 kills on SQLite" {
	begin_with sqlite
	try_each_command kills 20 30 12 60 12 24 12 30
}

@test "200 kills on MariaDB" {
	begin_with mariadb
	try_each_command kills 14 16 16 60 20 24 20 30
}

@test "50 kills on MySQL" {
	begin_with mysql
	try_each_command kills 4 4 3 14 3 8 6 8
}

check_restore() {
	meta-load --store old.db day1 day2-grants
	meta-export --store old.db --history >backup
	try "$1" 10 meta-load backup
}

@test "a restore that is killed on SQLite is finished by a rerun" {
	begin_with sqlite
	check_restore kills
}

@test "a restore that is killed or cut off on MariaDB is finished by a rerun" {
	begin_with mariadb
	check_restore kills
	remove_store
	meta-admin migrate
	start_proxy
	try cuts_at_the_end COMMIT meta-load backup
}

@test "a site that is killed leaves the old one whole, and a rerun clears up" {
	local writes point
	begin_with sqlite
	meta-load day1
	with_fault none '@(write|rename) *site/*' 0 meta-report site site
	writes=$(wc -l <steps)
	find site -type f -exec sha1sum {} + >sums
	for point in $(spread 4 "$writes") "$writes"; do
		run -137 with_fault kill '@(write|rename) *site/*' "$point" meta-report site site
		sha1sum --check --quiet sums
	done
	meta-report site site
	same "$(find site -type f | wc -l)" "$(wc -l <sums)"
}

@test "60 full disks" {
	begin_with sqlite
	try_each_command fills 6 8 4 14 4 8 4 12
}

check_cuts() {
	begin_with "$1"
	start_proxy
	try_each_command cuts "${@:2}"
	remove_store
	meta-load day1
	try cuts_at_the_end COMMIT meta-load day2-grants
	try cuts_at_the_end "UPDATE mp_meta SET revision" meta-admin undo 2
	try deadlocks 1 meta-load day2
}

@test "60 cut connections and a deadlock on MariaDB" {
	check_cuts mariadb 4 4 6 18 6 8 6 8
}

@test "12 cut connections and a deadlock on MySQL" {
	check_cuts mysql 0 0 0 8 0 4 0 0
}

# try_each_reader TRIAL COUNT
try_each_reader() {
	save
	try "$@" meta-lineage down hive.dw.t0
	try "$@" meta-search 订单 --limit 1000
	try "$@" meta-query --type tab
	try "$@" meta-export
}

@test "a reader that is cut off exits 75, and leaves no wrong index" {
	begin_with mariadb
	start_proxy
	meta-load day1
	meta-reindex
	meta-load day2
	try_each_reader cut_reads 8
}

@test "a reader on MariaDB that a load and a reindex overtake keeps to its revision" {
	begin_with mariadb
	meta-load day1
	meta-reindex
	try_each_reader overtakes 4
}

@test "the lock of a writer that went silent is freed in time" {
	begin_with mariadb
	start_proxy
	meta-load day1
	cut_next "silent INSERT INTO mp_relation"
	run -75 meta-load day2
	run -75 meta-load --wait 0 day2
	has "$output" "database is locked"
	same "$(meta-load --wait 120 day2 | jq .load)" 2
	meta-check store
}

@test "a server that is killed loses nothing acknowledged, and a lock wait ends in 75" {
	start_own_server
	begin_with mariadb
	meta-load day1
	sql -e "SET GLOBAL innodb_lock_wait_timeout = 1"
	try waits_too_long 1 meta-load day2
	meta-admin undo 2
	try crashes 8 meta-load day2
}

# mount_disk FOLDER SIZE: a small file system there, which only `on_disk` sees.
mount_disk() {
	mkdir -p "$1"
	unshare -rm mount -t tmpfs disk "$1" || lack "mounting is not allowed here"
	unshare -rm sh -c "mount -t tmpfs -o size=$2 disk $1 && touch mounted && exec sleep 7200" 3>&- &
	DISK_PID=$!
	wait_for test -e mounted
}

on_disk() {
	nsenter -t "$DISK_PID" -U -m -w --preserve-credentials "$@"
}

# leave_room FOLDER KILOBYTES
leave_room() {
	on_disk sh -c "cat /dev/zero >>$1/ballast 2>/dev/null; truncate -s -${2}K $1/ballast"
}

@test "on a disk that is really full a load, a reindex and a site fail, readers go on, and a rerun finishes" {
	local room
	begin_with sqlite
	meta-load --store model.db day1 day2
	mount_disk live 16m
	on_disk meta-load day1
	on_disk meta-report site live/site
	on_disk meta-export >before
	on_disk find live/site -type f -exec cksum {} + >site.before
	for room in 0 4 32 64 128; do
		leave_room live $room
		run -74 on_disk meta-load day2
		has "$output" "store live/store.db: database or disk is full"
		on_disk meta-export | cmp - before
	done
	leave_room live 4
	run -74 on_disk meta-reindex
	has "$output" "live/store.db.graph: No space left on device"
	run -74 on_disk meta-report site live/site
	[[ $output == *"cannot write live/site/"*"No space left on device"* ]]
	on_disk find live/site -type f -exec cksum {} + | cmp - site.before
	same "$(on_disk find live -name '*.new')" ""

	on_disk rm live/ballast
	on_disk meta-load day2
	on_disk meta-export | cmp - <(meta-export --store model.db)
	on_disk sh -c 'meta-reindex && meta-report site live/site && meta-check store && meta-check index'
}

@test "an export that has no room to sort names the folder" {
	begin_with sqlite
	seq 1000 | sed "s/.*/$(aspect 'hive.big.t&' business "{\"description\":\"$(printf %080000d 0)\"}")/" | meta-load
	run -74 with_fault full "write $PWD/tmp/*" 1 meta-export
	has "$output" "a temporary file in \"$PWD/tmp\": No space left on device"
	lacks "$output" '"end"'
}

# InnoDB refuses the rows, or ends the server if the disk fills while it splits a page.
@test "a server whose disk is full loses nothing, and a rerun with room finishes" {
	mount_disk server 400m
	start_own_server on_disk
	begin_with mariadb
	meta-load day1
	facts >before
	many 20000 1 | sed s/hive\\./big./ | batch big >large
	leave_room server 64
	run ! meta-load large
	on_disk rm server/ballast
	if ((status == 75)); then
		on_disk grep -q "failed with error 28" server/log
		wait_for is_server_down
		start_own_server on_disk
	else
		[[ "$status $output" == "74 "*"store $META_STORE: "*"is full"* ]]
	fi
	facts | cmp - before
	same "$(meta-load large | counts)" "added 20000"
	meta-check store
}

@test "a server whose tablespace is at its limit gives 74" {
	mkdir server
	printf '%s\n' --innodb-file-per-table=0 --innodb-data-file-path=ibdata1:12M:autoextend:max:16M >server/options
	start_own_server
	begin_with mariadb
	meta-load day1
	facts >before
	seq 200 | sed "s/.*/$(aspect 'hive.big.t&' business "{\"description\":\"$(printf %080000d 0)\"}")/" >large
	run -74 meta-load large
	[[ $output == *"store $META_STORE: "*"is full"* ]]
	facts | cmp - before
}

check_crowd() {
	begin_with "$1"
	crowd 5 300
	(($(sort -u sights | wc -l) > 4))
}

@test "eight loaders and eight readers on SQLite" {
	check_crowd sqlite
}

@test "eight loaders and eight readers on MariaDB" {
	check_crowd mariadb
}

@test "eight loaders and eight readers on MySQL" {
	check_crowd mysql
}
