EXTENSION = flowrules
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(EXTENSION).control)

MODULE_big = flowrules
OBJS := $(patsubst %.c,%.o,$(sort $(wildcard src/*.c src/*/*.c src/*/*/*.c)))
SHARED_SQL := $(sort $(wildcard src/sql/*.sql))
EARLIER_RELEASES = 0.1.0 0.2.0
DATA_built = $(EXTENSION)--$(EXTVERSION).sql $(EARLIER_RELEASES:%=$(EXTENSION)--%--$(EXTVERSION).sql)
DATA_built += flowrules_api--$(EXTVERSION).sql flowrules_api--0.2.0--$(EXTVERSION).sql
DATA = src/api/flowrules_api.control
EXTRA_CLEAN = .configured build $(EXTENSION)-*.zip

LIBRARIES = json-c libpcre2-8 liburiparser
OLDEST_LIBRARIES = 'json-c >= 0.13' 'libpcre2-8 >= 10.33' 'liburiparser >= 0.9.0'
PG_CPPFLAGS := -Isrc $(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null)
# Only the entry points are exported.  PostgreSQL 16 and later would see to that themselves.
PG_CFLAGS = -fvisibility=hidden
PG_CPPFLAGS += '-DPGDLLEXPORT=__attribute__((visibility("default")))'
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

# The install script and each update script are the same files, between two of their own.
$(EXTENSION)--$(EXTVERSION).sql: src/sql/install/before.sql $(SHARED_SQL) \
		src/sql/install/after.sql .configured
	cat $(filter %.sql,$^) >$@

FROM_0.2.0 := $(sort $(wildcard src/sql/updates/0.2.0/*.sql))
FROM_0.1.0 := $(sort $(wildcard src/sql/updates/0.1.0/*.sql)) $(FROM_0.2.0)

.SECONDEXPANSION:
$(EXTENSION)--%--$(EXTVERSION).sql: src/sql/updates/before.sql $$(FROM_$$*) $(SHARED_SQL) \
		src/sql/updates/after.sql .configured
	cat $(filter %.sql,$^) >$@

flowrules_api--$(EXTVERSION).sql: src/api/flowrules_api.sql
	cat $^ >$@

flowrules_api--0.2.0--$(EXTVERSION).sql: src/api/from_0.2.0.sql src/api/flowrules_api.sql
	cat $^ >$@

# Changes with the server or the list of sources, so that nothing stale is reused.
CONFIGURED = $(VERSION) $(includedir_server) $(OBJS) $(SHARED_SQL)
.configured: FORCE
	@for library in $(OLDEST_LIBRARIES); do pkg-config --exists "$$library" || { \
		echo "flowrules needs $$library, and pkg-config finds" \
			"$$(pkg-config --modversion $${library%% *} 2>/dev/null || echo none)." \
			'On Debian, install libjson-c-dev, libpcre2-dev, liburiparser-dev and pkg-config.' >&2; \
		exit 1; }; done
	@echo '$(CONFIGURED)' | cmp -s - $@ || echo '$(CONFIGURED)' >$@

.PHONY: FORCE
include test/test.mk
