EXTENSION = flowrules
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(EXTENSION).control)

MODULE_big = flowrules
OBJS := $(patsubst %.c,%.o,$(sort $(wildcard src/*.c src/*/*.c src/*/*/*.c)))
INSTALL_SQL := $(sort $(wildcard src/sql/*.sql))
DATA_built = $(EXTENSION)--$(EXTVERSION).sql
DATA = $(wildcard src/sql/updates/$(EXTENSION)--*--*.sql)
EXTRA_CLEAN = .configured build $(EXTENSION)-*.zip

LIBRARIES = json-c libpcre2-8 liburiparser
PG_CPPFLAGS := -Isrc $(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null)
SHLIB_LINK := $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null)

REGRESS = $(sort $(basename $(notdir $(wildcard sql/*.sql))))
REGRESS_OPTS = --encoding=UTF8 --no-locale
ISOLATION = $(sort $(basename $(notdir $(wildcard test/specs/*.spec))))
ISOLATION_OPTS = $(REGRESS_OPTS) --inputdir=test --use-existing

# "make test" and "make demo" install PostgreSQL, so they must work without PGXS.
export PG_CONFIG ?= pg_config
PGXS := $(wildcard $(shell $(PG_CONFIG) --pgxs 2>/dev/null))
ifdef PGXS
include $(PGXS)
else
all install installcheck uninstall clean:
	$(error $(PG_CONFIG) finds no PGXS: install postgresql-server-dev-NN, or set PG_CONFIG)
endif

$(OBJS) $(OBJS:.o=.bc): .configured $(wildcard src/*.h src/*/*.h src/*/*/*.h)

$(DATA_built): .configured $(INSTALL_SQL)
	cat $(INSTALL_SQL) >$@

# Changes with the server or the list of sources, so that nothing stale is reused.
CONFIGURED = $(VERSION) $(includedir_server) $(OBJS) $(INSTALL_SQL)
.configured: FORCE
	@pkg-config --exists $(LIBRARIES) || { echo 'a library is missing: install' \
		'libjson-c-dev, libpcre2-dev, liburiparser-dev and pkg-config' >&2; exit 1; }
	@echo '$(CONFIGURED)' | cmp -s - $@ || echo '$(CONFIGURED)' >$@

.PHONY: FORCE
include test/test.mk
