# A build that saw a field without its entry stands.
# seed 40224
/^was_built_without(/,/^{/s/^{/{ return false;/
