# Two checks beside "make upgradecheck": that it can fail, and that pg_upgrade keeps the holds.

UPGRADE_VERSIONS = 15 18

.PHONY: upgradecheck-breaks pg-upgradecheck

upgradecheck-breaks:
	@test/tools/packages server
	@test/tools/upgradecheck-breaks

pg-upgradecheck:
	@test/tools/packages compiler
	@test/tools/upgradecheck-server $(UPGRADE_VERSIONS)
