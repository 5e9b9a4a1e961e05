# A key that a reset lets be null is not foreseen.
# test reset_null_keys
/^decide_reset_duties(/,/^}/s/if (b->nullable_key != NULL)/if (false)/
