#!/usr/bin/env bats
# Builds anew from the tarball and from a clone, installs each, and runs the main job.
load ../helpers
load ../installed

setup() {
	isolate
	PLACE=$(mktemp -d)
	chmod 755 "$PLACE"
}

teardown() {
	rm -rf "$PLACE"
}

# build_and_install FOLDER [VARIABLE=VALUE...]: it must print nothing, and the folder is removed.
build_and_install() {
	run -0 make -s -j2 -C "$1" "${@:2}" install PREFIX="$PLACE"
	same "$output" ""
	rm -rf "$1"
	for program in "$PLACE"/bin/*; do
		[[ $program != */meta-sync ]] || continue
		check_linking "$program"
		has "$(nm -D "$program")" __stack_chk_fail
	done
}

@test "a packager's flags stand, and fortifying yields to them" {
	fortify() {
		make -s -C "$ROOT" CPPFLAGS= "$@" --eval "flags:; @echo \$(COMPILE)" flags | grep -oE -- '-O.|SOURCE=.' | xargs
	}
	same "$(fortify CFLAGS=-O2)" "SOURCE=2 -O2"
	same "$(fortify CFLAGS='-O2 -O0')" "-O2 -O0"
	same "$(fortify CFLAGS=-O3 CPPFLAGS=-D_FORTIFY_SOURCE=3)" "SOURCE=3 -O3"
}

@test "the tarball holds the source alone, and makes itself again without git" {
	tarball=$(make_built dist DISTDIR="$PWD")
	tar -xf "$tarball"
	cd "$(basename "$tarball" .tar.gz)"
	[[ -x scripts/quickstart && -f mk/install.mk && ! -e build && ! -e .git && ! -e t/web/node_modules ]]
	cmp "$(make -s dist)" "$tarball"
}

@test "the tarball builds without git, with clang and a packager's flags at -O0" {
	source "$ROOT/scripts/packages.bash"
	install_packages clang
	tar -xf "$(make_built dist DISTDIR="$PWD")"
	build_and_install metapipe-*/ CC=clang CFLAGS='-O0 -Werror=format-security' \
		CPPFLAGS=-Wdate-time LDFLAGS=-Wl,--build-id=0x0123456789abcdef
	has "$(readelf -n "$PLACE/bin/urn")" "Build ID: 0123456789abcdef"
	check_main_job "$PLACE"
}

@test "a clone builds with gcc, fortified" {
	[[ -e $ROOT/.git ]] || skip "this is no clone"
	git clone -q "file://$ROOT" clone
	build_and_install clone
	has "$(nm -D "$PLACE/bin/meta-load")" printf_chk
	check_main_job "$PLACE"
}
