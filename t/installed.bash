# What the tests of installing share.
# shellcheck shell=bash

# Runs make on the commands under test, as they are built.
make_built() {
	make -s -C "$ROOT" --assume-old=all BUILT="${TEST_BIN:-$ROOT/build/bin}" "$@"
}

# check_main_job PREFIX [WRAPPER...]: runs it through a command such as chroot, and not as root.
check_main_job() {
	local got as_other=()
	((EUID)) || as_other=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
	got=$("${@:2}" "${as_other[@]}" bash -s "$1" <"$FIXTURES/main-job") || return
	same "$got" "$(
		cat <<-END
			found urn:datacenter:tab:demo.dwd.orders
			upstream urn:datacenter:field:demo.ods.payments.refund
			./.local/share/metapipe/catalog.db
			./site/index.html
			meta-sync: reindex
		END
	)"
}

# check_linking PROGRAM
check_linking() {
	local headers
	headers=$(readelf -W --dynamic --program-headers "$1")
	has "$headers" "NOW PIE" && has "$headers" GNU_RELRO && lacks "$headers" " RWE " &&
		lacks "$headers" RUNPATH
}
