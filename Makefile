# Targets: all, install, clean, test, lint, format, demo, bench.
PREFIX ?= /usr/local
PROGRAM_PREFIX ?=
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
BUILD ?= build
VERSION := 0.1.0

PACKAGES := libcrypto libpcre2-8 libcjson expat
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wundef -Wvla -Wwrite-strings -Wno-missing-field-initializers -Wimplicit-fallthrough
SANITIZERS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all

# Commands see the public headers only.
INCLUDES = -Ilibqueue/include $(if $(filter cmd/%,$<),-Icmd,-Ilibqueue -Icmd -Itests)
DEFINES = -D_GNU_SOURCE -DHTQ_VERSION='"$(VERSION)"' -DHTQ_PROGRAM_PREFIX='"$(PROGRAM_PREFIX)"'
# Asked on first use, since `make demo` and `make test` install the libraries themselves.
PACKAGE_CFLAGS = $(eval PACKAGE_CFLAGS := \
	$$(patsubst -I%,-isystem %,$$(shell $(PKG_CONFIG) --cflags $(PACKAGES))))$(PACKAGE_CFLAGS)
LIBS = $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lm
COMPILE_FLAGS = -std=gnu11 $(WARNINGS) $(DEFINES) $(INCLUDES) $(PACKAGE_CFLAGS) $(CPPFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed -o $@ $^ $(LIBS) $(LDLIBS)

COMMANDS := $(patsubst cmd/%/main.c,%,$(wildcard cmd/*/main.c))
PROGRAMS := $(COMMANDS:%=$(BUILD)/bin/$(PROGRAM_PREFIX)%)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))
SOURCES := $(wildcard libqueue/*/*.c cmd/*/*.c tests/*/*.c)
HEADERS := $(wildcard libqueue/*/*.h libqueue/include/queue/*.h cmd/*/*.h tests/*/*.h)
SCRIPTS = $(shell grep -rlE '^.!/usr/bin/env (bash|bats)|^. shellcheck shell=' .ci tests)
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))

.PHONY: all install clean test test-programs sanitized lint lint-c format demo bench FORCE
.SECONDARY:

all: $(PROGRAMS)

# Objects are rebuilt when the flags change, as PROGRAM_PREFIX does.
$(BUILD)/flags: FORCE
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

$(UNIT_TESTS): LDLIBS += -lcmocka
$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(BUILD)/libsupport.a $(BUILD)/libcommands.a $(BUILD)/libqueue.a
	@mkdir -p $(@D)
	$(LINK)

install: all
	install -d $(DESTDIR)$(PREFIX)/bin
	install -m 755 $(PROGRAMS) $(DESTDIR)$(PREFIX)/bin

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

lint:
	tests/install-packages lint
	clang-format --dry-run --Werror $(SOURCES) $(HEADERS)
	shellcheck -x $(SCRIPTS)
	$(MAKE) -s $(JOBS) BUILD=$(BUILD)/lint CFLAGS='-O2 -Werror' lint-c

lint-c: $(SOURCES:%.c=$(BUILD)/obj/%.tidy)

$(BUILD)/obj/%.tidy: %.c $(BUILD)/obj/%.o .clang-tidy
	clang-tidy --quiet $< -- $(COMPILE_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@

format:
	clang-format -i $(SOURCES) $(HEADERS)

-include $(SOURCES:%.c=$(BUILD)/obj/%.d)
