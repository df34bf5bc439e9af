#!/usr/bin/env bats
# make install, uninstall and deb, and the completions, from the commands that are built.
# t/long/install.bats builds them anew, and t/long/fresh-root.bats installs the package.
load helpers
load installed
load terminal

# The prefix lies where a user who is not root can reach it.
setup_file() {
	PLACE=$(mktemp -d)
	chmod 755 "$PLACE"
	export PLACE PREFIX="$PLACE/my tools & 数据"
	(umask 077 && make_built install)
}

teardown_file() {
	rm -rf "$PLACE"
}

teardown() {
	close_terminals
}

candidates() {
	"$PREFIX/share/metapipe/candidates" "$@" | cut -f1 | paste -sd ' '
}

@test "each command is installed with its page, hardened, for all to read" {
	for source in "$ROOT"/cmd/*.c meta-sync.c; do
		name=$(basename "$source" .c)
		[[ -x $PREFIX/bin/$name && -f $PREFIX/share/man/man1/$name.1 ]]
		[[ -f $PREFIX/share/bash-completion/completions/$name ]]
		[[ $name == meta-sync ]] || check_linking "$PREFIX/bin/$name"
	done
	same "$(find "$PREFIX/share/man" -type f -printf '%f\n' | sort)" "$(cd "$ROOT/man" && printf '%s\n' *.[0-9] | sort)"
	diff -r "$ROOT/scripts/demo" "$PREFIX/share/metapipe/demo"
	[[ -x $PREFIX/share/metapipe/demo/load ]]
	same "$(find "$PREFIX" ! -type l \( ! -perm -o+r -o -perm /go+w \))" ""
	same "$("$PREFIX/bin/meta-sync" --version)" "$(urn --version | sed s/^urn/meta-sync/)"
}

@test "the main job runs outside the checkout, not as root, with the default store" {
	check_main_job "$PREFIX"
}

@test "DESTDIR is in no file, and uninstall leaves only what is not ours" {
	stage=(DESTDIR="$PWD/stage" PREFIX=/opt/m COMMANDS=urn)
	make_built install "${stage[@]}"
	run -1 grep -rl "$PWD/stage" stage
	touch stage/opt/m/{bin/other,share/metapipe/catalog.db}
	make_built uninstall "${stage[@]}"
	same "$(cd stage && find . ! -type d -o -path '*/metapipe*' | sort | xargs)" \
		"./opt/m/bin/other ./opt/m/share/metapipe ./opt/m/share/metapipe/catalog.db"
	run ! make_built install PREFIX=local
	has "$output" '"local/bin" must be a full path'
}

@test "the package depends on what is linked and on what is loaded later" {
	command -v dpkg-shlibdeps >/dev/null || lack "dpkg-dev is not installed"
	package=$(DPKG_DEB_COMPRESSOR_TYPE=none make_built deb DISTDIR="$PWD" COMMANDS=meta-pull)
	depends=$(dpkg-deb --field "$package" Depends)
	for name in libc6 libsqlite3-0 libyajl2 libmariadb3 libpq5 libcurl4 libarchive13 librdkafka1 liblzo2-2; do
		has ", $depends" ", $name (>= "
	done
	contents=$(dpkg-deb --contents "$package")
	for path in bin/meta-{pull,sync} share/{man/man7/metapipe.7.gz,zsh/vendor-completions/_metapipe}; do
		has "$contents" " ./usr/$path"
	done
	run -1 grep -v ' root/root ' <<<"$contents"
}

# A command names its formats when it refuses one, from the table that it really chooses in.
@test "the values offered for --format are those that each command takes" {
	count=0
	while read -ra usage; do
		offered=$(candidates "${usage[@]}" --format '')
		operands=()
		[[ ${usage[*]} != @(meta-show|meta-partitions|meta-search|* up|* impact) ]] || operands=(a.b.c)
		[[ ${usage[*]} != *path ]] || operands=(a.b.c a.b.d)
		[[ ${usage[*]} != *impact ]] || operands=(--drop a.b.c)
		taken=$("${usage[@]}" "${operands[@]}" --format x 2>&1 </dev/null | sed -n 's/.*it is one of //p' | tr -d , || true)
		[[ $offered == "$taken" ]] ||
			same "${usage[*]}: $(sort <<<"${offered// /$'\n'}")" "${usage[*]}: $(sort <<<"${taken// /$'\n'}")"
		count=$((count + 1))
	done < <(printf '%s\n' meta-{grant,partitions,query,search,show} "meta-admin "{status,log} \
		"meta-check "{lineage,rules} "meta-lineage "{up,path,cycles,impact,explain} "meta-report cost")
	same "$count" 15
}

@test "operands are offered as the usage has them" {
	kinds=$(meta-pull x y --source z 2>&1 >/dev/null | sed -n 's/.*the kinds are: //p' | tr -d , || true)
	same "$(candidates meta-pull --source hive '')" "$kinds events"
	same "$(candidates meta-check --sources index.json protocol '')" "http exec"
	same "$(candidates meta-export '')" "records openlineage datahub ddl"
	same "$(candidates meta-report unused --code '')" "unused_table unused_column unknown"
	for dialect in $(candidates meta-lineage impact --dialect ''); do
		meta-lineage explain --dialect "$dialect" <<<'SELECT 1' >/dev/null
	done
	same "$dialect" duckdb
	same "$(candidates urn to '')" "asset datahub openlineage"
	same "$(candidates urn make '')$(candidates meta-query --limit '')$(candidates absent '')" ""
	same "$(candidates meta-load one two '')" /
}

# check_typing: types each line, in which | is Tab, and reads what the shell has made of it.
check_typing() {
	local typed wanted number=0
	touch "pull of today.ndjson" catalog.db
	await_screen shell 'ready>'
	while IFS=$'\t' read -r typed wanted; do
		number=$((number + 1))
		terminals send-keys -t shell -l "${typed//|/$'\t'}"$'\001'"echo $number: "$'\005 .\r'
		await_screen shell $'\n'"$number: ([^"$'\n'"]*) \\."
		same "${BASH_REMATCH[1]}" "$wanted" || return
	done <<-END
		meta-lineage imp|--dr|	meta-lineage impact --drop
		meta-lineage up --format mer|	meta-lineage up --format mermaid
		meta-pull --store=mysql://h:1/d dol|	meta-pull --store=mysql://h:1/d dolphinscheduler
		meta-show --format=t|	meta-show --format=table
		meta-load --store=cat| pu|	meta-load --store=catalog.db pull of today.ndjson
		meta-sync --au|	meta-sync --audit-every
		meta-search cat|	meta-search cat
	END
}

@test "bash completes, through bash-completion" {
	[[ -f /usr/share/bash-completion/bash_completion ]] || lack "bash-completion is not installed"
	cat >rc <<-END
		PS1='ready> ' PATH=${PREFIX@Q}/bin:\$PATH XDG_DATA_DIRS=${PREFIX@Q}/share
		BASH_COMPLETION_COMPAT_DIR=none source /usr/share/bash-completion/bash_completion
	END
	open_terminal shell "bash --rcfile rc" 150
	check_typing
}

@test "zsh completes, and describes what it lists" {
	command -v zsh >/dev/null || lack "zsh is not installed"
	cat >.zshrc <<-END
		path=(${PREFIX@Q}/bin \$path) fpath=(${PREFIX@Q}/share/zsh/site-functions \$fpath)
		bindkey -e
		autoload -U compinit && compinit -u -D
		PS1='ready> '
	END
	open_terminal shell "ZDOTDIR=. zsh -d" 150
	check_typing
	terminals send-keys -t shell -l $'meta-lineage \t'
	await_screen shell "cycles +-- what feeds itself"
}
