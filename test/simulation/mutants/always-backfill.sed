# Every return backfills.
# seed 40060
/^decide_return_duties(/,/^}/s/e->rows_may_lack_field && keeps_rows/true/
