# The stress test of "make test", for longer and with its figures shown.

STRESS_TURNS = 500

.PHONY: stress

stress:
	@test/tools/packages test
	@STRESS_TURNS='$(STRESS_TURNS)' test/tools/cluster -c deadlock_timeout=5ms -c log_lock_waits=on \
		bash test/scripts/stress.sh
