#!/usr/bin/env bats
# shellcheck disable=SC2016 # the pages made here hold shell commands
unset TEST_TOOLS
load helpers
load examples

# page LINE...: a page with these lines in an example.
page() {
	printf '%s\n' .Sh\ EXAMPLES '.Bd -literal -offset indent' "$@" .Ed .Sh\ BUGS >page.1
}

@test "every example in the manual gives the output that it shows" {
	local page failed=()
	use_server mariadb
	for page in "$ROOT"/man/*.[1-9]; do
		run_examples "$page" || failed+=("${page##*/}")
	done
	same "${failed[*]}" ""
}

@test "the README's worked example gives the output that it shows" {
	local lines
	mapfile -t lines < <(sed -n '/^## A worked example/,/^## /{ s/^    //p; t; s/.*/.Ed\n.Bd -literal/p }' "$ROOT/README.md")
	page '$ mkdir scripts && ln -s .. scripts/demo' "${lines[@]}"
	(($(grep -c '^\$ meta-' page.1) > 3))
	TMPDIR=$PWD run_examples page.1
}

@test "every page that the manual refers to is there" {
	local missing=() name section
	while read -r _ name section; do
		[[ -f $ROOT/man/$name.$section ]] || missing+=("$name($section)")
	done < <(grep -ohE '\bXr (meta|urn)\S* [1-9]' "$ROOT"/man/*.[1-9] | sort -u)
	same "${missing[*]}" ""
}

@test "the overview leads to every page, at most by way of a command's" {
	local page name parent lost=()
	for page in "$ROOT"/man/*.[1-9]; do
		page=${page##*/}
		name=${page%.*}
		parent=metapipe.7
		[[ ! $name =~ ^(meta-[a-z]+)- ]] || parent=${BASH_REMATCH[1]}.1
		[[ $page == metapipe.7 || $(<"$ROOT/man/$parent") == *"Xr $name ${page##*.}"* ]] || lost+=("$page")
	done
	same "${lost[*]}" ""
}

@test "examples share a shell, and may go on over lines and leave text out" {
	page '$ x=a.c' '$ printf "%s\en" \e' '  "$x" b "[c]" |' '  cat' a.c '\&...]'
	run_examples page.1
}

@test "an example fails if its output differs, or if it fails with none" {
	page '$ echo abc' a.c
	run ! run_examples page.1
	has "$output" +abc
	page '$ seq 2' 1
	run ! run_examples page.1
	page '$ urn make'
	run ! run_examples page.1
	has "$output" "exit status 64"
}
