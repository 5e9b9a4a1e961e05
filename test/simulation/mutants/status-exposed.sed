# status() goes on naming a column that a backfill has emptied.
# test reset_pause
/FUNCTION flowrules._exposed_columns()/,/^END/s/b.backfill <= e.backfill/true/
