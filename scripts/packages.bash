# The Debian packages that the project needs, and a way to install the missing ones.
# shellcheck shell=bash disable=SC2034 # the scripts that load this file use the lists

BUILD_PACKAGES=(gcc make libc6-dev pkgconf default-libmysqlclient-dev libsqlite3-dev libutf8proc-dev
	libarchive-dev librdkafka-dev libcsv-dev libcurl4-openssl-dev libpq-dev
	libprotobuf-c-dev protobuf-c-compiler libsnappy-dev libbz2-dev liblz4-dev liblzma-dev liblzo2-dev libexpat1-dev
	libxxhash-dev libyajl-dev libzstd-dev zlib1g-dev tzdata)
# mariadb-server-core is the server's programs alone: it sets up no service and starts none.
TEST_PACKAGES=(bats curl graphviz jq kcat mandoc mariadb-client mariadb-server-core openssl
	postgresql-client python3 python3-jsonschema sqlite3 zip zstd)
TEST_PACKAGES+=(bash-completion chromium dpkg-dev fonts-noto-cjk tmux zsh)
BENCH_PACKAGES=(hyperfine jq mariadb-client mariadb-server-core sqlite3 time)
FUZZ_PACKAGES=(clang jq libclang-rt-dev)
LINT_PACKAGES=(clang-format clang-tidy flake8 mandoc shellcheck)

is_installed() {
	[[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

apt_get() {
	local as_root=()
	((EUID == 0)) || as_root=(sudo)
	"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get -qq -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 "$@" </dev/null >&2
}

# unpack_server PACKAGE DIR: puts a server's files under DIR, and installs the libraries that it
# needs. Installing the package itself would set up a system service, and start it.
unpack_server() {
	local package=$1 dir=$2 libraries draft
	apt-cache show "$package" >/dev/null 2>&1 || apt_get update || true
	mapfile -t libraries < <(apt-cache depends --important "$package" |
		sed -nE 's/^ *Depends: (lib.*|zlib.*|clickhouse-common)$/\1/p')
	install_packages "${libraries[@]}"
	mkdir -p "$(dirname "$dir")"
	draft=$(mktemp -d "$dir.XXXXXX")
	(cd "$draft" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$package" >&2)
	dpkg-deb -x "$draft"/*.deb "$draft/files"
	mv -T "$draft/files" "$dir" || [[ -d $dir ]]
	rm -rf "$draft"
}

# install_packages PACKAGE...
install_packages() {
	local package missing=()
	if ! command -v dpkg-query >/dev/null; then
		echo "This is not Debian, so see to it that you have the like of: $*" >&2
		return 0
	fi
	for package; do
		is_installed "$package" || missing+=("$package")
	done
	((${#missing[@]})) || return 0
	echo "Installing the missing packages: ${missing[*]}" >&2
	# One dead package source fails the update, though the others may have all that is needed.
	apt_get update || true
	apt_get install -y --no-install-recommends --no-remove "${missing[@]}"
}
