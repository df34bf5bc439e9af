# A tool of the benchmarks and the tests, which is never installed.
SOURCES += scripts/delay-proxy.c

lint: lint-c/scripts/delay-proxy.c

build/delay-proxy: scripts/delay-proxy.c
	@mkdir -p $(@D)
	$(CC) -std=c11 -D_GNU_SOURCE $(WARNINGS) $(CFLAGS) -o $@ $< -pthread
