# A real terminal, which tmux keeps: one server for each test, and one window for each name.
# shellcheck shell=bash

terminals() {
	tmux -f /dev/null -S "$BATS_TEST_TMPDIR/tmux" "$@"
}

# open_terminal NAME COMMAND [COLUMNS]: bash runs it, with job control. The screen stays after it.
open_terminal() {
	terminals new-session -d -s "$1" -x "${3:-100}" -y 50 -c "$PWD" \
		bash -mc "trap : INT; $2; echo \"[exit \$?]\"; exec sleep 600" 3>&-
}

close_terminals() {
	[[ ! -S $BATS_TEST_TMPDIR/tmux ]] || terminals kill-server
}

screen_of() {
	terminals capture-pane -p -t "=$1:"
}

# await_screen NAME REGEX: waits until the screen matches, and leaves it in $screen.
await_screen() {
	local deadline=$((SECONDS + 60))
	until screen=$(screen_of "$1") && [[ $screen =~ $2 ]]; do
		if ((SECONDS > deadline)); then
			printf 'missing: %s\n     on: %s\n' "$2" "$screen" >&2
			return 1
		fi
		sleep 0.2
	done
}
