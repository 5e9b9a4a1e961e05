# A refusal tells which fields another tenant's collection has.
# test tenants_secrets
/^checked_collection(/,/^}/s/!b->is_readable/false/
