# status() names no task that fails with a returned entry.
# test reset_abort
/FUNCTION flowrules._failing_tasks()/,/^END/s/WHERE flowrules._is_failing(materialization)/WHERE false/
