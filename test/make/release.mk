# The archive for PGXN, and the checks to pass before a release.

ARCHIVE = $(EXTENSION)-$(EXTVERSION)
VERSIONS = 15 16 17 18

.PHONY: dist distcheck test-versions upgradecheck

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
	@test/tools/cluster test/tools/upgradecheck '$(FROM)'
