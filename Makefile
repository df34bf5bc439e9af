# `make` builds the commands into build/bin. `make SANITIZE=1` builds them with ASan and UBSan
# into build/sanitize/bin, with warnings as errors. `make lint` runs the other static checks, and
# `make format` mends layout.

VERSION = 0.1.0
PACKAGES = yajl sqlite3 mysqlclient zlib libzstd libxxhash libutf8proc libcurl libpq \
	libprotobuf-c snappy liblz4 liblzma expat

CFLAGS ?= -O2 -g
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings \
	-Wformat=2 -Wvla -Wundef
# A packager's own level of fortifying stands, and there is none without optimization.
UNOPTIMIZED = $(filter -O0,$(lastword -O0 $(filter -O%,$(CFLAGS))))
FORTIFY = $(if $(UNOPTIMIZED)$(findstring _FORTIFY_SOURCE,$(CPPFLAGS) $(CFLAGS)),, \
	-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
HARDENING = $(FORTIFY) -fstack-protector-strong -fstack-clash-protection -fPIE
BUILD = build
ifdef SANITIZE
BUILD = build/sanitize
# The fortified functions of the C library would hide their calls from ASan.
HARDENING = -fPIE
WARNINGS += -Werror
SANITIZERS = -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
endif

PACKAGE_CFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
PACKAGE_LIBS := $(shell pkg-config --libs $(PACKAGES)) -lcsv -lbz2 -pthread
# The MySQL client is loaded on first use, by the name of the one whose headers are here.
MYSQL_LIBRARY := $(shell objdump -p $$($(CC) -print-file-name=libmysqlclient.so) | sed -n 's/ *SONAME *//p')
SOURCE_FLAGS = -std=c11 -D_GNU_SOURCE -DMETAPIPE_VERSION='"$(VERSION)"' -Ilib -Ibuild/embed \
	-isystem build/proto -DMYSQL_LIBRARY='"$(MYSQL_LIBRARY)"' $(PACKAGE_CFLAGS) $(CPPFLAGS)
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(HARDENING) $(CFLAGS) $(SANITIZERS)
# With --as-needed a command loads only the libraries that it calls, and starts sooner.
LINK = $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -pie -Wl,-z,relro,-z,now,--as-needed

LIB_SOURCES := $(sort $(shell find lib -name '*.c'))
CMD_SOURCES := $(wildcard cmd/*.c)
SUBCOMMAND_SOURCES := $(wildcard cmd/*/*.c)
TEST_SOURCES := $(wildcard t/unit/*.c)
SOURCES = $(LIB_SOURCES) $(CMD_SOURCES) $(SUBCOMMAND_SOURCES) $(TEST_SOURCES) scripts/kafka-mock.c
HEADERS := $(shell find cmd lib t/unit -name '*.h')
WEB_FILES := $(sort $(wildcard lib/web/*.*))
EMBEDDED := $(patsubst lib/%,build/embed/%.inc,$(wildcard lib/*/*.json) $(WEB_FILES)) \
	build/embed/web.inc
SHELL_SOURCES := .ci/run $(shell grep -rlE '^\#!.*\b(bash|bats)\b' --exclude-dir=node_modules scripts t) \
	$(shell find scripts t -name node_modules -prune -o -name '*.bash' -print)
PROTOS := $(patsubst lib/%.proto,%.pb-c,$(wildcard lib/*/*.proto))
GENERATED = $(EMBEDDED) $(PROTOS:%=build/proto/%.h)
LIBRARY = $(BUILD)/libmetapipe.a

all: $(CMD_SOURCES:cmd/%.c=$(BUILD)/bin/%)

unit-tests: $(TEST_SOURCES:t/unit/%.c=$(BUILD)/unit/%)

# A command is cmd/NAME.c, and the subcommands in cmd/NAME.
subcommands = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard cmd/$(1)/*.c))
.SECONDEXPANSION:
$(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $$(call subcommands,$$*) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PACKAGE_LIBS) -lm

$(BUILD)/unit/%: $(BUILD)/obj/t/unit/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PACKAGE_LIBS) -lm

$(LIBRARY): $(LIB_SOURCES:%.c=$(BUILD)/obj/%.o) $(PROTOS:%=$(BUILD)/obj/build/proto/%.o)
	rm -f $@
	$(AR) qcs $@ $^
	@# A linker would take either of two functions of one name, without a word.
	@! nm -g --defined-only $@ | awk '$$2 == "T" { print $$3 }' | sort | uniq -d | grep .

$(BUILD)/obj/%.o: %.c Makefile | $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

# Generated code is a system header to the compiler, and so is kept out of warnings and lint.
build/proto/%.pb-c.c build/proto/%.pb-c.h: lib/%.proto
	@mkdir -p build/proto
	protoc-c --proto_path=lib --c_out=build/proto $<

$(BUILD)/obj/build/proto/%.o: WARNINGS =
$(BUILD)/obj/lib/lake/orc.o: build/proto/lake/orc.pb-c.h

# A data file as the bytes of a C array.
build/embed/%.inc: lib/%
	@mkdir -p $(@D)
	od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

build/embed/web.inc: $(WEB_FILES) lib/web scripts/embed-web
	@mkdir -p $(@D)
	scripts/embed-web $(WEB_FILES) >$@

lint: lint-format lint-shell lint-python lint-web lint-manual lint-layers $(SOURCES:%=lint-c/%)

lint-format:
	clang-format --dry-run --Werror $(SOURCES) $(HEADERS)

lint-shell:
	shellcheck --external-sources $(SHELL_SOURCES)

lint-python:
	flake8 --max-line-length 100 --extend-exclude node_modules t

lint-web:
	scripts/web-tools
	t/web/node_modules/.bin/eslint --config t/web/eslint.config.js lib/web t/web
	t/web/node_modules/.bin/tsc --project t/web

lint-manual:
	mandoc -Tlint -Wwarning man/*.[157]

lint-layers:
	scripts/check-layers

# The steps that clang's analyzer may take in one function. Its own default, 225000, makes the lint
# ten times slower: give that to `make lint` after a large change.
ANALYZER_STEPS = 4000
ANALYZER_FLAGS = -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_STEPS) \
	-Wreserved-identifier -Wno-reserved-macro-identifier

lint-c/%: % $(GENERATED)
	@report=$$(clang-tidy --quiet $< -- $(SOURCE_FLAGS) $(ANALYZER_FLAGS) 2>&1) || \
		{ echo "$$report"; exit 1; }

format:
	clang-format -i $(SOURCES) $(HEADERS)

clean:
	rm -rf build

include $(wildcard mk/*.mk)

.PHONY: all unit-tests lint lint-format lint-shell lint-python lint-web lint-manual lint-layers \
	format clean
.SECONDARY:
.DELETE_ON_ERROR:

-include $(SOURCES:%.c=$(BUILD)/obj/%.d)
