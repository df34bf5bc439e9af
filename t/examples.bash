# Runs the EXAMPLES of a man page. In a literal block there, a line that starts with "$ " is a
# command, which a trailing \ or | continues. The lines up to the next one are its standard
# output, where ... stands for any text.
# shellcheck shell=bash
load "$ROOT/t/fixtures/hms/load"

EXAMPLE_METASTORE=mysql://etl@db1/hive
EXAMPLE_STORE=mysql://etl@db1/catalog

# Prints the lines of the literal blocks, unescaped, with .Ed after each block.
example_lines() {
	sed -n '/^\.Sh EXAMPLES/,/^\.Sh /{ /^\.Bd .*-literal/,/^\.Ed/{ /^\.Bd/!p } }' "$1" |
		sed "s/\\\\&//g; s/\\\\(aq/'/g; "'s/\\(dq/"/g; s/\\-/-/g; s/\\e/\\/g'
}

# Fills the arrays `commands` and `answers` from a page.
read_examples() {
	local line state=outside
	commands=() answers=()
	while IFS= read -r line; do
		if [[ $line == .Ed ]]; then
			state=outside
		elif [[ $state == command && ${commands[-1]} == *[\\\|] ]]; then
			commands[-1]+=$'\n'$line
		elif [[ $line == '$ '* ]]; then
			state="command"
			commands+=("${line#'$ '}")
			answers+=("")
		elif [[ $state != outside ]]; then
			state=answer
			answers[-1]+=$line$'\n'
		fi
	done < <(example_lines "$1")
}

# make_demo DIR
make_demo() (
	mkdir "$1" && cp -r "$ROOT/scripts/demo" "$1/demo" && cd "$1/demo" || return
	HOME=$1/home META_STORE=$1/store.db ./load >"$1/log" 2>&1 && return
	cat "$1/log" >&2
	rm -r "$1"
	return 1
)

# Moves to a new copy of scripts/demo, with a new store that holds the demo warehouse.
enter_demo() {
	local scratch first=$BATS_TEST_TMPDIR/first-demo
	[[ -d $first ]] || make_demo "$first" || return
	scratch=$(mktemp -d "$BATS_TEST_TMPDIR/demo.XXXXXX")
	export HOME=$scratch/home META_STORE=$scratch/store.db
	cp -r "$first/." "$scratch" && cd "$scratch/demo" || return
}

# fits TEXT PATTERN
fits() {
	local pattern
	pattern=$(sed 's/[][\\.*^$+?(){}|]/\\&/g; s/\\\.\\\.\\\./.*/g' < <(printf %s "$2"))
	[[ $1 =~ ^$pattern$ ]]
}

# run_example COMMAND ANSWER
# A command may fail, as in showing a refusal, but then it must have something to show.
run_example() {
	local command=$1 answer=$2 status=0 others got scratch=$BATS_TEST_TMPDIR/example
	others=${command//"$EXAMPLE_METASTORE"/}
	if [[ ${others//"$EXAMPLE_STORE"/} == *mysql://* ]]; then
		echo "\$ $command"$'\n'"names a server other than $EXAMPLE_METASTORE or $EXAMPLE_STORE" >&2
		return 1
	fi
	command=${command//"$EXAMPLE_STORE"/$server_store}
	eval "${command//"$EXAMPLE_METASTORE"/$metastore}" </dev/null >"$scratch.out" 2>"$scratch.err" || status=$?
	got=$(<"$scratch.out")
	got=${got//"$metastore"/$EXAMPLE_METASTORE}
	fits "$got" "$answer" && [[ $got || $status -le 1 ]] && return
	echo "\$ $command"$'\n'"exit status $status" >&2
	cat "$scratch.err" >&2
	same "$got" "${answer%$'\n'}"
	return 1
}

# run_examples PAGE
# They share one shell, which like a user's has no pipefail.
run_examples() (
	local commands answers i failed=0 metastore=$EXAMPLE_METASTORE server_store=$EXAMPLE_STORE
	read_examples "$1"
	((${#commands[@]})) || return 0
	enter_demo || return
	if [[ ${commands[*]} == *"$EXAMPLE_METASTORE"* ]]; then
		metastore=$(database_url "$(new_metastore 3.1)")
	fi
	if [[ ${commands[*]} == *"$EXAMPLE_STORE"* ]]; then
		server_store=$(database_url "$(new_database)")
	fi
	PATH=$PATH:$ROOT/scripts
	set +o pipefail
	for i in "${!commands[@]}"; do
		run_example "${commands[i]}" "${answers[i]}" || failed=1
	done
	return $failed
)
