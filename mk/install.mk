# Installing and packaging. metapipe-install(7) is their manual.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
ZSHDIR ?= $(DATADIR)/zsh/site-functions
COMMANDS = $(CMD_SOURCES:cmd/%.c=%)
BUILT = $(BUILD)/bin
DISTDIR = build

install uninstall deb: export COMMANDS := $(COMMANDS)
install uninstall deb: export BUILT := $(BUILT)
install uninstall: export DESTDIR := $(DESTDIR)
install uninstall: export BINDIR := $(BINDIR)
install uninstall: export DATADIR := $(DATADIR)
install uninstall: export MANDIR := $(MANDIR)
install uninstall: export ZSHDIR := $(ZSHDIR)

install: all
	scripts/install put

uninstall:
	scripts/install remove

dist:
	scripts/make-dist $(VERSION) '$(DISTDIR)'

deb: all
	scripts/make-deb $(VERSION) '$(DISTDIR)'

.PHONY: install uninstall dist deb
