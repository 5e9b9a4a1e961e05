# A new requirement that names no projection is not refused.
/^refuse_new_requirements(/,/^{/s/^{/{ return;/
