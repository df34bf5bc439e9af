#!/usr/bin/env bats

load ../helpers

@test "MySQL takes ssl-mode as MariaDB does" {
	"$ROOT/scripts/services" has mysql || lack "MySQL needs micromamba"
	TLS_SERVER=mysql "$BATS_ROOT/bin/bats" --tap --print-output-on-failure "$ROOT/t/mysql-tls.bats"
}
