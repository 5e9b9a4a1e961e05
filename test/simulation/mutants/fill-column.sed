# A return never backfills.
# seed 40062
/^decide_return_duties(/,/^}/s/e->rows_may_lack_field/false/
