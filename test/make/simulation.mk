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
