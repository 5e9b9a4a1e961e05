# A groupBy is not taken for the table's key.
# test reset_null_keys
/^table_key(/,/^}/s/if (fields != NIL)/if (false)/
