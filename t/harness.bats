#!/usr/bin/env bats
# The checks themselves must be able to fail.
load helpers

# Runs scripts/test in a project that has only the tests made below, and no servers.
run_suite() {
	mkdir -p project/{scripts,t/unit}
	cp "$ROOT"/scripts/{test,packages.bash} project/scripts
	ln -sf /bin/true project/scripts/services
	ln -sf /bin/true project/scripts/web-tools
	ln -sf /bin/true project/scripts/quick-tools
	cp "$ROOT/t/helpers.bash" project/t
	cat >project/Makefile <<-'END'
		all: $(patsubst t/unit/%.c,build/sanitize/unit/%,$(wildcard t/unit/*.c))
		unit-tests:
		build/sanitize/unit/%: t/unit/%.c; mkdir -p $(@D) && $(CC) -w \
		    -fsanitize=address,undefined -fno-sanitize-recover=all -o $@ $<
	END
	run env -i PATH="${PATH//"$BATS_LIBEXEC:"/}" "$@"
}

# bats_file NAME BODY...: a file with a test for each body.
bats_file() {
	local name=$1 body count=0
	shift
	mkdir -p "project/t/$(dirname "$name")"
	echo "load $PWD/project/t/helpers" >"project/t/$name.bats"
	for body; do
		printf '@%s "case %d" {\n%s\n}\n' test $((++count)) "$body" >>"project/t/$name.bats"
	done
}

# c_file NAME BODY: a C test that plans one test, and then runs the body.
c_file() {
	mkdir -p project/t/unit
	cat >"project/t/unit/$1.c" <<-END
		#include <stdio.h>
		#include <stdlib.h>
		int main(int n, char **v) { setbuf(stdout, 0); puts("1..1"); $2; return 0; }
	END
}

@test "scripts/test counts passes and failures, and gives the reason for a skip" {
	bats_file a true 'lack "the moon is down"'
	bats_file long/b false
	c_file c 'puts("ok 1 fine")'
	run_suite project/scripts/test
	same "$status ${lines[-1]}" "0 2 passed, 0 failed"
	has "$output" "the moon is down"
	run_suite project/scripts/test --long
	same "$status ${lines[-1]}" "1 2 passed, 1 failed"
	has "$output" "t/long/b.bats: FAILED 1 case 1"
	run_suite CI=true project/scripts/test project/t/a.bats
	same "$status ${lines[-1]}" "1 1 passed, 1 failed"
	run_suite project/scripts/test project/t/none.bats
	same "$status" 64
}

@test "a test program that stops early, or fails after its last test, has failed" {
	c_file early 'exit(0)'
	c_file late 'puts("ok 1 fine"); exit(3)'
	run_suite project/scripts/test
	same "$status ${lines[-1]}" "1 1 passed, 2 failed"
}

@test "a sanitizer report fails the run, though the test hid it" {
	local unit=$PWD/project/build/sanitize/unit
	c_file leak 'for (int i = 0; i < 9; i++) *v = malloc(9)'
	c_file overflow 'n += 2147483647'
	c_file freed '*v = malloc(9); free(*v); **v = 0'
	bats_file a "$unit/leak 2>&1 | cat || true" "run ! $unit/overflow" "run ! $unit/freed"
	run_suite project/scripts/test project/t/a.bats
	same "$status ${lines[-1]}" "1 3 passed, 3 failed"
	has "$output" "detected memory leaks"
	has "$output" "sanitizer report test-2."
	has "$output" "heap-use-after-free"
}

@test "check-layers passes includes that point down, and names any other" {
	mkdir -p lib/{base,io,graph,lineage,novel}
	echo '#include "base/buf.h"' | tee lib/base/a.c >lib/io/a.c
	"$ROOT/scripts/check-layers" lib

	echo '#include "io/json.h"' >lib/base/up.h
	echo '#include "lineage/parse.h"' >lib/graph/beside.c
	echo '#include "base/buf.h"' >lib/novel/a.c
	echo '#include "../model/urn.h"' >lib/io/around.c
	echo '#include <model/urn.h>' >lib/io/angled.c
	run -1 "$ROOT/scripts/check-layers" lib
	has "$output" "lib/base/up.h:1: base may not include from io"
	has "$output" "lib/graph/beside.c:1: graph may not include from lineage"
	has "$output" "lib/io/angled.c:1: io may not include from model"
	has "$output" "lib/novel/a.c:1:"
	has "$output" "lib/io/around.c:1:"
	same "${#lines[@]}" 5
}

@test "check-exports names a function that only its own file, a prototype or a comment names" {
	mkdir cmd lib t
	printf 'int\n%s(void)\n' used tested idle >lib/a.c
	printf 'static int\nown(void)\n{\n\treturn idle();\n}\n' >>lib/a.c
	printf 'int %s(void);\n' used tested idle >lib/a.h
	printf '/* Not idle. */\nint\nmain(void)\n{\n\treturn used();\n}\n' >cmd/a.c
	printf '\ttested();\n' >t/a.c
	run -1 "$ROOT/scripts/check-exports" .
	same "$output" "lib/a.c:6: no other file uses idle: make it static"
	printf '\tidle();\n' >>t/a.c
	"$ROOT/scripts/check-exports" .
}

@test "services starts a server on loopback, and stops it" {
	local address
	MARIADB_PORT=$("$ROOT/scripts/services" start mariadb server) use_server mariadb
	address=$(sql -e 'SELECT @@bind_address') || true
	"$ROOT/scripts/services" stop server
	same "$address" 127.0.0.1
	run ! sql -e 'SELECT 1'
}
