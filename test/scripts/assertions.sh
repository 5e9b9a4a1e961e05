# The tests run on a build with assertions, and one that does not hold ends the backend.
# crashes: allowed

source test/tools/assert.sh

assert_equal 'the library under test has assertions' 1 \
	"$(nm --dynamic --undefined-only "$(pg_config --pkglibdir)/flowrules.so" | grep -cw ExceptionalCondition)"

# None of the library's own can be made to fail, so the same tools build one that does.
tree=$CLUSTER_DIR/tree
mkdir "$tree"
cp -R --parents Makefile ./*.control test/test.mk src/flowrules.h src/sql src/api "$tree"
cat >"$tree/src/failing.c" <<'END'
#include "postgres.h"

#include "flowrules.h"

PG_MODULE_MAGIC;

ENTRY_POINT(failing)
{
	Assert(PG_NARGS() == 7);
	PG_RETURN_VOID();
}
END
test/tools/build "$tree/install" "$tree"
library=$(find "$tree/install" -name flowrules.so)

sql "CREATE FUNCTION failing() RETURNS void LANGUAGE c
     AS '$library', '$(nm --dynamic "$library" | grep -oP ' \Kflowrules_failing\w+')'"
assert_fails 'a false assertion ends the backend' 'server closed the connection' sql 'SELECT failing()'
assert_equal 'and the log quotes it' 1 "$(server crashes | grep -c '^TRAP: .*PG_NARGS() == 7')"
