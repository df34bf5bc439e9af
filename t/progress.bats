#!/usr/bin/env bats
# The line of progress, on a real terminal. A named pipe holds each command up until it is seen.
# shellcheck disable=SC2154 # await_screen sets $screen
load helpers
load terminal

RECORD='{"kind":"aspect","urn":"urn:datacenter:tab:a.b.c","aspect":"business","value":{"owner":"li"}}'
SUMMARY='{"kind":"summary","of":"load","load":1,"added":1,"changed":0,"renamed":0,"deleted":0,"unchanged":0,"problems":0}'
SECONDS_SHOWN=', [0-9]+ s'

setup() {
	isolate
	export META_STORE=s.db
	mkfifo slow
}

teardown() {
	close_terminals
}

@test "a load shows its count after a second, and leaves only its messages and its summary" {
	open_terminal load "meta-load slow" 150
	exec {feed}>slow
	for _ in {1..3}; do echo "$RECORD"; done >&"$feed"
	await_screen load "^meta-load: reading, 3 lines, [1-9][0-9]* s$"
	exec {feed}>&-
	await_screen load exit
	same "$screen" "meta-load: made the store s.db"$'\n'"$SUMMARY"$'\n[exit 0]'
}

@test "of a pipe the first command shows, and another's message erases its line" {
	mkfifo second
	open_terminal pipe "set +m; meta-pull openlineage slow --source ol | meta-lineage parse | meta-diff | meta-load"
	open_terminal other "meta-load slow | { read -r _ <second; urn; cat; }"
	await_screen pipe "^meta-pull: pulling, 2 records, ([2-9]|[0-9]{2}) s$"
	await_screen other "^meta-load: reading$SECONDS_SHOWN$"
	echo >second
	await_screen other "help\""$'\n'"meta-load: reading$SECONDS_SHOWN$"
	same "${screen%$'\n'*}" "$(urn 2>&1 | fold -w 100)"
	terminals send-keys -t pipe C-c
	await_screen pipe exit
	lacks "$screen" pulling
}

@test "the line never meets what a foreign reader prints" {
	open_terminal jq "meta-pull openlineage slow --source ol | jq --unbuffered -r .kind"
	await_screen jq "^begin"$'\n'"meta-pull: pulling, 2 records$SECONDS_SHOWN$"
	echo >slow
	await_screen jq exit
	same "$screen" $'begin\naspect\nend\n[exit 0]'
}

@test "a wait for the lock shows, cut to the terminal's width, and a signal erases it" {
	meta-load <<<"$RECORD"
	echo "$RECORD" >records
	sqlite3 s.db "BEGIN IMMEDIATE" ".shell touch held; cat slow" 3>&- &
	until [[ -e held ]]; do sleep 0.05; done
	open_terminal wide "meta-load --wait 300 records"
	open_terminal narrow "sh -c 'echo \$\$ >pid; exec meta-load --wait 300 records'" 20
	await_screen wide "^meta-load: waiting for the store's lock$SECONDS_SHOWN$"
	await_screen narrow "^meta-load: waiting$"
	kill "$(<pid)"
	await_screen narrow exit
	same "$screen" $'Terminated\n[exit 143]'
	: >slow
	await_screen wide '^\{"kind":"summary".*exit 0'
}

@test "nothing shows in the background, in a file, on a dumb terminal, under a pager or over typing" {
	open_terminal background "meta-load slow & wait"
	open_terminal file "meta-load slow 2>errors"
	open_terminal dumb "TERM=dumb meta-load slow"
	open_terminal pager "stty -icanon; meta-load slow"
	open_terminal typing "meta-load"
	open_terminal control "meta-load slow"
	await_screen control "reading, ([3-9]|[0-9]{2}) s"
	for name in background file dumb pager typing; do
		same "$name:$(screen_of "$name")" "$name:"
	done
	same "$(<errors)" ""
	# The one in the background would outlive its terminal.
	: >slow
}

@test "meta-sync names its step, in the foreground only" {
	echo "{\"ol\":{\"kind\":\"openlineage\",\"location\":\"$PWD/slow\"}}" >sources.json
	sync="$ROOT/scripts/meta-sync --sources sources.json --audit-every never"
	open_terminal sync "$sync"
	await_screen sync "^meta-sync: ol: pull$"
	open_terminal background "$sync --wait 300 & sleep 1; echo; kill %1; echo slept"
	await_screen background slept
	lacks "$screen" "meta-sync: ol"
	echo >slow
	await_screen sync exit
	same "$screen" "[exit 0]"
}
