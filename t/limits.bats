#!/usr/bin/env bats
# Input without end is refused, quickly and clearly. t/long/limits.bats goes to each side of a limit.

load helpers
load limits

setup() {
	isolate
	meta-load <<<'{"kind":"aspect","urn":"a.b.c","aspect":"properties","value":{}}' &>/dev/null
}

@test "a line without end" {
	capped 65 "32 MiB" meta-load < <(repeat endless '["word", "word", "word", "word", "word"')
}

@test "lines without end, where they would be kept in memory" {
	capped 65 "256 MiB" urn parse < <(yes "a.b.$(repeat 2000 c)")
	capped 65 "8 MiB" meta-search word --synonyms /dev/stdin < <(yes "# $(repeat 2000 c)")
	capped 65 "32 MiB" meta-lineage explain < <(yes 'SELECT 1;')
}

@test "nesting without end" {
	capped 65 "200 levels" meta-load < <(printf '{"a":' && repeat 1000000 '[')
	capped 69 "limit" meta-lineage explain < <(printf 'SELECT ' && repeat 1000000 '(')
	capped 64 "1000 levels" meta-query --where "$(repeat 100000 '(')"
}
