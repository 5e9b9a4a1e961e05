# A file source stays up to date whatever its config becomes.
# test discover_roots
/^is_up_to_date(/,/^}/s/strcmp(facts->gate.config, config) == 0/true/
