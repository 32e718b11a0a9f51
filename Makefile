# Targets: all, install, uninstall, dist, deb, clean, test, lint, format, demo, bench, fuzz.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
BASHDIR ?= $(PREFIX)/share/bash-completion/completions
ZSHDIR ?= $(PREFIX)/share/zsh/site-functions
PROGRAM_PREFIX ?=
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
BUILD ?= build
VERSION := 0.1.0
# conda's pkg-config would look for libraries there.
unexport PREFIX

PACKAGES := libcrypto libpcre2-8 libcjson expat
# The first three are loaded when a run needs them, and the last is linked into qshell alone.
ALL_PACKAGES := $(PACKAGES) libssl krb5 libcurl readline
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wundef -Wvla -Wwrite-strings -Wno-missing-field-initializers -Wimplicit-fallthrough
SANITIZERS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
# Clang, unlike GCC, objects to NULL + 0, which is the end of each empty list.
FUZZ_FLAGS := $(SANITIZERS) -fno-sanitize=pointer-overflow -fsanitize=fuzzer-no-link

# Commands see the public headers only.
INCLUDES = -Ilibqueue/include $(if $(filter cmd/%,$<),-Icmd,-Ilibqueue -Icmd -Itests)
DEFINES = -D_GNU_SOURCE -DHTQ_VERSION='"$(VERSION)"' -DHTQ_PROGRAM_PREFIX='"$(PROGRAM_PREFIX)"'
# Asked on first use, since `make demo` and `make test` install the libraries themselves.
PACKAGE_CFLAGS = $(eval PACKAGE_CFLAGS := \
	$$(patsubst -I%,-isystem %,$$(shell $(PKG_CONFIG) --cflags-only-I $(ALL_PACKAGES))))$(PACKAGE_CFLAGS)
LIBS = $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lm -ldl -pthread
COMPILE_FLAGS = -std=gnu11 $(WARNINGS) $(DEFINES) $(INCLUDES) $(PACKAGE_CFLAGS) $(CPPFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LIBS) $(LDLIBS)

COMMANDS := $(patsubst cmd/%/main.c,%,$(wildcard cmd/*/main.c))
PROGRAMS := $(COMMANDS:%=$(BUILD)/bin/$(PROGRAM_PREFIX)%)
PAGES := $(patsubst %,$(BUILD)/%,$(wildcard man/*.[17]))
COMPLETIONS := $(patsubst %,$(BUILD)/%,$(wildcard completions/*))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))
SOURCES := $(wildcard libqueue/*/*.c cmd/*/*.c tests/*/*.c)
HEADERS := $(wildcard libqueue/*/*.h libqueue/include/queue/*.h cmd/*/*.h tests/*/*.h)
SCRIPTS = $(shell grep -rlE '^.!/usr/bin/env (bash|bats)|^. shellcheck shell=' .ci completions packaging tests)
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))

.PHONY: all install uninstall dist deb clean test test-programs sanitized lint lint-c lint-texts format demo bench fuzz FORCE
.SECONDARY:

all: $(PROGRAMS) $(PAGES) $(COMPLETIONS)

# Objects are rebuilt when the flags change, as PROGRAM_PREFIX does.
$(BUILD)/flags: FORCE
	@$(PKG_CONFIG) --print-errors --exists $(ALL_PACKAGES)
	@mkdir -p $(@D)
	@flags='$(CC) $(CFLAGS) $(CPPFLAGS) $(PROGRAM_PREFIX) $(VERSION)'; \
		[ "$$(cat $@ 2>/dev/null)" = "$$flags" ] || echo "$$flags" >$@

$(BUILD)/obj/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(CC) $(COMPILE_FLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/libqueue.a: $(call objects,libqueue/*/*.c)
$(BUILD)/libcommands.a: $(filter-out %/main.o,$(call objects,cmd/*/*.c))
$(BUILD)/libsupport.a: $(call objects,tests/support/*.c)
$(BUILD)/%.a:
	rm -f $@
	$(AR) qcs $@ $^

$(PROGRAMS): $(BUILD)/bin/$(PROGRAM_PREFIX)%: $(BUILD)/obj/cmd/%/main.o $(BUILD)/libcommands.a $(BUILD)/libqueue.a
	@mkdir -p $(@D)
	$(LINK)

$(BUILD)/bin/$(PROGRAM_PREFIX)qshell: private LIBS += $(shell $(PKG_CONFIG) --libs readline)
$(UNIT_TESTS): LDLIBS += -lcmocka
$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(BUILD)/libsupport.a $(BUILD)/libcommands.a $(BUILD)/libqueue.a
	@mkdir -p $(@D)
	$(LINK)

# The fuzz targets run under libFuzzer, and in a unit test that replays their inputs.
FUZZ_OBJECTS := $(filter-out %/main.o,$(call objects,tests/fuzz/*.c))
WRAPS = $(shell sed -n 's/^WRAP.[^,]*, \([a-z_]*\),.*/\1/p' tests/fuzz/sandbox.c)
$(BUILD)/tests/fuzz/main: private LDFLAGS += -fsanitize=fuzzer
$(BUILD)/tests/fuzz/main $(BUILD)/tests/unit/fuzz: $(FUZZ_OBJECTS)
$(BUILD)/tests/fuzz/main $(BUILD)/tests/unit/fuzz: private LDFLAGS += $(WRAPS:%=-Wl,--wrap=%)

# Pages and scripts write @qedit@ for a program's name, and @COMMANDS@ for all of them.
$(PAGES) $(COMPLETIONS): $(BUILD)/%: % $(BUILD)/flags $(COMMANDS:%=cmd/%/main.c)
	@mkdir -p $(@D)
	sed $(foreach name,$(COMMANDS),-e 's/@$(name)@/$(PROGRAM_PREFIX)$(name)/g') \
		-e 's/@COMMANDS@/$(notdir $(PROGRAMS))/' -e 's/^\.Dt \(.* 1\)$$/.Dt \U$(PROGRAM_PREFIX)\E\1/' $< >$@

install: all
	for name in $(COMMANDS); do \
		program='$(PROGRAM_PREFIX)'$$name; \
		install -D -m 755 $(BUILD)/bin/$$program "$(DESTDIR)$(BINDIR)/$$program" && \
		install -D -m 644 $(BUILD)/man/$$name.1 "$(DESTDIR)$(MANDIR)/man1/$$program.1" && \
		install -D -m 644 $(BUILD)/completions/htq.bash "$(DESTDIR)$(BASHDIR)/$$program" || exit; \
	done
	install -D -m 644 $(BUILD)/man/htq.7 "$(DESTDIR)$(MANDIR)/man7/htq.7"
	install -D -m 644 $(BUILD)/completions/htq.zsh "$(DESTDIR)$(ZSHDIR)/_htq"

uninstall:
	for program in $(notdir $(PROGRAMS)); do \
		rm -f "$(DESTDIR)$(BINDIR)/$$program" "$(DESTDIR)$(MANDIR)/man1/$$program.1" \
			"$(DESTDIR)$(BASHDIR)/$$program" || exit; \
	done
	rm -f "$(DESTDIR)$(MANDIR)/man7/htq.7" "$(DESTDIR)$(ZSHDIR)/_htq"

dist:
	@mkdir -p $(BUILD)
	tar --create --gzip --file $(BUILD)/htq-$(VERSION).tar.gz --transform 's,^,htq-$(VERSION)/,S' --sort=name \
		--owner=0 --group=0 --numeric-owner --mode=u+w,go=rX --exclude-backups Makefile LICENSE *.md .ci .clang-* \
		cmd completions docs libqueue man packaging tests

deb:
	tests/install-packages deb
	+MAKE='$(MAKE) -s $(JOBS)' packaging/build-deb $(BUILD) $(VERSION)

clean:
	rm -rf $(BUILD)

test-programs: all $(UNIT_TESTS) $(TEST_TOOLS)

sanitized:
	$(MAKE) -s $(JOBS) BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZERS)' PROGRAM_PREFIX= test-programs

test:
	tests/install-packages test
	$(MAKE) -s sanitized
	tests/run $(BUILD)/sanitized

demo:
	tests/install-packages demo
	$(MAKE) -s $(JOBS) PROGRAM_PREFIX= all
	tests/demo $(BUILD)

bench:
	tests/install-packages bench
	$(MAKE) -s $(JOBS) PROGRAM_PREFIX= all $(TEST_TOOLS)
	tests/bench/run $(BUILD)

fuzz:
	tests/install-packages fuzz
	$(MAKE) -s $(JOBS) CC=clang BUILD=$(BUILD)/fuzz CFLAGS='$(FUZZ_FLAGS)' \
		$(BUILD)/fuzz/tests/fuzz/main
	tests/fuzz/run $(BUILD)/fuzz $(FUZZ_TARGETS)

lint:
	tests/install-packages lint
	clang-format --dry-run --Werror $(SOURCES) $(HEADERS)
	shellcheck -x $(SCRIPTS)
	$(MAKE) -s BUILD=$(BUILD)/lint CFLAGS='-O2 -Werror' lint-texts
	$(MAKE) -s $(JOBS) BUILD=$(BUILD)/lint CFLAGS='-O2 -Werror' lint-c

lint-texts: $(PAGES) $(COMPLETIONS)
	mandoc -Tlint -Wwarning $(PAGES)
	zsh -n $(BUILD)/completions/htq.zsh

lint-c: $(SOURCES:%.c=$(BUILD)/obj/%.tidy)

$(BUILD)/obj/%.tidy: %.c $(BUILD)/obj/%.o .clang-tidy
	clang-tidy --quiet $< -- $(COMPILE_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@

format:
	clang-format -i $(SOURCES) $(HEADERS)

-include $(SOURCES:%.c=$(BUILD)/obj/%.d)
