# shellcheck shell=bash
# The server dies in a sweep that has dealt with one materialization and is writing for the next.
# After recovery neither has changed, and the next sweep applies each policy once.
source test/flow/concurrency/crash.sh

sweep='SELECT catalog_name, action FROM flowrules.sweep()'
orders='SELECT task, require, off, holds FROM race.orders'
entry='{"total":{"DDL":"money"}}'

# both TEXT: that text for each of the two materializations.
both() {
	printf 'acme/%s|%s\n' lake "$1" warehouse "$1"
}

sql "CALL race.two_due('abort')"
crash_at 'a sweep that amends' flowrules.events %acme/warehouse% "$sweep"
assert_sql 'the next sweep amends both' "$(both aborted)" "$sweep"
assert_sql 'the one after has nothing to do' '' "$sweep"
assert_sql 'specs and holds agree' "$(both "$entry|f|total aborted, tax_id kept")" "$orders"

sql "CALL race.two_due('disableBinding')"
crash_at 'a sweep that disables' flowrules.events %acme/warehouse% "$sweep"
assert_sql 'the next sweep disables both' "$(both disabling)" "$sweep"

server kill
server start
assert_sql 'they outlive a crash, and are not repeated' '' "$sweep"
sql 'CALL race.rest()'
assert_sql 'specs and holds agree' "$(both "$entry|t|total disabled, tax_id kept")" "$orders"
