# `make fuzz` builds a libFuzzer program for each target in t/fuzz, into build/fuzz/bin, and
# scripts/fuzz runs them. The unit test `findings` calls the same targets without libFuzzer.

FUZZ_SOURCES := $(wildcard t/fuzz/*.c)
FUZZ_SHARED = catalog fuzz
FUZZ_TARGETS = $(filter-out $(FUZZ_SHARED) main,$(FUZZ_SOURCES:t/fuzz/%.c=%))
FUZZ_CC = clang
FUZZ_FLAGS = -O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined \
	-fno-sanitize-recover=all -fno-omit-frame-pointer

SOURCES += $(FUZZ_SOURCES)
HEADERS += $(wildcard t/fuzz/*.h)
lint: $(FUZZ_SOURCES:%=lint-c/%)

# Warnings are the business of the tests' own build, and of the lint.
fuzz:
	$(MAKE) SANITIZE=1 BUILD=build/fuzz CC='$(FUZZ_CC)' SANITIZERS='$(FUZZ_FLAGS)' WARNINGS= \
		$(FUZZ_TARGETS:%=build/fuzz/bin/fuzz-%)

build/fuzz/obj/lib/base/arena.o: CPPFLAGS += -DARENA_GAP=8
# Here the tracing of comparisons takes a third of the time, and finds less than a dictionary does.
$(addprefix build/fuzz/obj/lib/,base/%.o io/json%.o sql/%.o): \
    CFLAGS += -fno-sanitize-coverage=trace-cmp

build/fuzz/bin/fuzz-%: $(addprefix $(BUILD)/obj/t/fuzz/,%.o $(FUZZ_SHARED:=.o) main.o) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer -Wl,--defsym=fuzz_target=fuzz_$* -o $@ $^ $(PACKAGE_LIBS) -lm

$(BUILD)/unit/findings: $(BUILD)/obj/t/unit/findings.o \
    $(patsubst %,$(BUILD)/obj/t/fuzz/%.o,$(FUZZ_TARGETS) $(FUZZ_SHARED)) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PACKAGE_LIBS) -lm

.PHONY: fuzz
