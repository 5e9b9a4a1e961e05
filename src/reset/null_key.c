/*
 * null_key.c
 *		Finding a table's key that a reset would allow to be null.
 *
 * Flow's SQL connectors refuse a key field that may be null or absent and has no default, even
 * with delta updates.  A field that is declared as "string or null", and has always had a value,
 * passes only for as long as the inferred schema says so.
 */
#include "postgres.h"

#include "reset/null_key.h"

/*
 * Does the reset allow this field to be null?  One that goes altogether, or cannot be predicted,
 * is another matter.
 */
static bool
becomes_nullable(Collection *collection, const char *field)
{
	Projection after = collection_field(collection, field);

	if (after.status == PROJECTION_ABSENT || after.is_never_null)
		return false;
	return collection_field_before(collection, field).is_never_null;
}

/* The fields of a table's key: the binding's groupBy, or else those of the collection's key. */
static List *
table_key(const Collection *collection, Binding *binding)
{
	List *fields = NIL;

	foreach_ptr(const Entry, entry, binding_entries(binding))
	{
		if (entry->kind == ENTRY_GROUP_BY)
			fields = lappend(fields, (void *) entry->field);
	}
	if (fields != NIL)
		return fields;

	foreach_item(item, collection_model(collection)->key)
	{
		char *pointer = span_string(item.value);

		if (pointer != NULL && pointer[0] == '/')
			fields = lappend(fields, pointer + 1);
	}
	return fields;
}

/* The first field of the table's key that a reset of the collection allows to be null, or NULL. */
const char *
key_made_nullable(Collection *collection, Binding *binding)
{
	if (!collection_forgets_fields(collection))
		return NULL;

	foreach_ptr(const char, field, table_key(collection, binding))
	{
		if (becomes_nullable(collection, field))
			return field;
	}
	return NULL;
}
