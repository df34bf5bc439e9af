#!/usr/bin/env bats

load ../helpers

@test "every kind of HTTP client verifies its server and keeps its login" {
	HTTPS_CLIENTS='protocol clickhouse s3 webhdfs search graph registry' \
		"$BATS_ROOT/bin/bats" --tap --print-output-on-failure "$ROOT/t/https.bats"
}
