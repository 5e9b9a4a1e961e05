# The targets for testing. docs/development.md has the everyday ones.
#
# Only "make install" and "make installcheck" touch an installed server. The targets here build in
# build/, and run SQL in a throwaway cluster under TMPDIR. They install the Debian packages that they
# lack, as root or through passwordless sudo, and otherwise name them and stop.
#
#   PG_CONFIG     the server to build for and to run: 15 to 18
#   TESTS         the tests to run, by file name without its suffix
#   TEST_JOBS     how many clusters run tests at once (2)
#   TEST_TIMEOUT  the seconds after which a test has failed (600)
#   COPT          more compiler flags
#   WERROR=1      more warnings, all fatal

# The targets that set everything up and work in a throwaway cluster.

.PHONY: test test-real demo psql

test:
	@test/tools/packages test
	@test/tools/run-tests $(TESTS)

test-real:
	@FLOW_SOURCE='$(FLOW_SOURCE)' FLOW_AGENT='$(FLOW_AGENT)' FLOW_CONNECTORS='$(FLOW_CONNECTORS)' \
		test/flow/real/run $(CASES)

demo:
	@test/tools/packages server
	@test/tools/cluster psql --quiet --set ON_ERROR_STOP=1 --file test/demo/demo.sql

psql:
	@test/tools/packages server
	@test/tools/cluster test/tools/playground

# An isolation spec cannot include files, so "make installcheck" loads the specs' database first.

.PHONY: isolation-database

ifdef PGXS
installcheck: isolation-database
endif

isolation-database:
	'$(bindir)/psql' -X --quiet --set ON_ERROR_STOP=1 --set database=$(ISOLATION_TESTDB) \
		--dbname postgres --file test/flow/concurrency/load.sql

# Static checks. CHECKS chooses among format (clang-format), shell (shellcheck), python (ruff and
# mypy), meta (META.json), warnings (the build), plpgsql (plpgsql_check) and tidy (clang-tidy).

.PHONY: lint format

lint:
	@test/tools/packages lint
	@test/tools/lint $(CHECKS)

format:
	@test/tools/lint --format

# Compares the field predictor with a folder of answers from Flow's validator.

.PHONY: vectors

vectors:
	$(if $(VECTORS),,$(error name the folder: make vectors VECTORS=<folder>))
	@test/tools/packages server
	@test/tools/cluster test/tools/vectors '$(VECTORS)'

# The simulation's long runs: see test/simulation/README.md.

.PHONY: simulate simulate-mutants

SEED = 0
JOBS = 1
SIMULATION_CLUSTER = test/tools/cluster -c autovacuum=off

simulate: HISTORIES = 2000
simulate:
	@test/tools/packages server
ifdef STEPS
	@$(SIMULATION_CLUSTER) test/tools/simulate '$(SEED)' --replay '$(STEPS)'
else
	@$(SIMULATION_CLUSTER) test/tools/simulate '$(SEED)' '$(HISTORIES)' '$(JOBS)' $(RESULTS)
endif

simulate-mutants: HISTORIES = 5000
simulate-mutants:
	@test/tools/packages server
	@$(SIMULATION_CLUSTER) test/tools/simulate-mutants '$(SEED)' '$(HISTORIES)' $(MUTANTS)

# Switches off each "if" of the code that decides, and looks for a test that notices.

.PHONY: branch-mutants

DECISIONS = $(addprefix src/reset/, place.c hold.c duties.c decide.c renames.c:collides \
		renames.c:decide_projection renames.c:decide_renames) \
	$(addprefix src/discover/, findings.c gate.c:stays_closed gate.c:is_up_to_date gate.c:decide_state \
		keep.c:keep_hand_written review.c:mend_draft)

branch-mutants:
	@test/tools/packages server
	@TESTS='$(TESTS)' test/tools/cluster --allow-crash test/tools/branch-mutants $(DECISIONS)

# The stress test of "make test", for longer and with its figures shown. It runs users, controllers
# and sweeps at once, and looks for lost entries and deadlocks.

STRESS_TURNS = 500

.PHONY: stress

stress:
	@test/tools/packages test
	@STRESS_TURNS='$(STRESS_TURNS)' test/tools/cluster -c deadlock_timeout=5ms -c log_lock_waits=on \
		bash test/scripts/stress.sh

# The long runs of test/unit. RUNS is a number of inputs, and SEED repeats a run.

.PHONY: properties fuzz

properties:
	@test/tools/packages server
	@RUNS='$(or $(RUNS),200000)' bash test/scripts/properties.sh

fuzz:
	@test/tools/packages server
	@test/tools/fuzz '$(or $(RUNS),1000000)'

# The long checks of how the extension uses memory. "memory" calls each function and fires each
# trigger ROUNDS times in one backend, which must not grow.

.PHONY: sanitize memory

sanitize:
	@test/tools/packages test
	@test/tools/sanitize $(TESTS)

memory:
	@test/tools/packages server
	@ROUNDS='$(or $(ROUNDS),10000)' test/tools/cluster -c autovacuum=off bash test/scripts/memory.sh

# The benchmark.  ROWS="commit edit" runs some of its parts.  With FLOW_SOURCE and FLOW_AGENT, it
# also times the small commits of Flow's real agent.

.PHONY: bench

bench:
	@test/tools/packages server
	@test/tools/cluster -c shared_buffers=1GB -c max_wal_size=8GB -c jit=off test/bench/run $(ROWS)
	@$(if $(FLOW_AGENT),$(MAKE) --no-print-directory test-real CASES=commits)

# The archive for PGXN, and the checks to pass before a release. Each script in test/tools says what
# it checks. "test-versions" and "pg-upgradecheck" need micromamba, and keep conda-forge's servers
# in ${XDG_CACHE_HOME:-~/.cache}/flowrules. They use gcc in place of the compiler that those servers
# name. A plain "make" for one of them needs that compiler, or CC=gcc up to version 17.

ARCHIVE = $(EXTENSION)-$(EXTVERSION)
VERSIONS = 15 16 17 18
UPGRADE_VERSIONS = 15 18
# The commits of the earlier releases: 0.1.0 and 0.2.0.
FROM = 188474c 94cc604

.PHONY: dist distcheck test-versions upgradecheck pg-upgradecheck

dist:
	git archive --format=zip --prefix=$(ARCHIVE)/ --output=$(ARCHIVE).zip HEAD

distcheck: dist
	@test/tools/packages dist
	@test/tools/distcheck $(ARCHIVE).zip

test-versions:
	@test/tools/packages compiler
	@TESTS='$(TESTS)' test/tools/test-versions $(VERSIONS)

upgradecheck:
	@test/tools/packages server
	@for commit in $(FROM); do test/tools/cluster test/tools/upgradecheck $$commit || exit; done

pg-upgradecheck:
	@test/tools/packages compiler
	@test/tools/upgradecheck-server $(UPGRADE_VERSIONS)
