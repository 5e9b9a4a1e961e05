# A return never backfills.
# seed 9600223
/^decide_return_duties(/,/^}/s/e->rows_may_lack_field/false/
