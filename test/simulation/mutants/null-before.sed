# A key that could be null all along blocks the reset.
# test reset_null_keys
/^becomes_nullable(/,/^}/s/collection_field_before(collection, field).is_never_null/true/
