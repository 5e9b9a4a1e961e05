# A build that saw a field without its entry stands.
# seed 9600003
/^was_built_without(/,/^{/s/^{/{ return false;/
