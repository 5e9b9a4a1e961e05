/*
 * blocker.c
 *		The entries that must not be lifted, and so still refuse a reset.
 *
 * Lifting a groupBy field would re-key the table, and a field that inference will not bring
 * back would be held for nothing.  Policy abort is a refusal that the user asked for.
 */
#include "postgres.h"

#include "rules/common/blocker.h"

/* What keeps an entry whose field is missing from being lifted, apart from its policy. */
Blocker
entry_blocker(Outlook *outlook, const Entry *entry)
{
	if (entry->kind == ENTRY_GROUP_BY)
		return BLOCKER_GROUP_BY;
	if (entry->kind == ENTRY_EXCLUDE)
		return BLOCKER_NONE;
	if (outlook_status(outlook, entry->field) == FIELD_ABSENT &&
		(collection_projects(outlook_model(outlook), entry->field) ||
		 collection_projects(outlook_model_before(outlook), entry->field)))
		return BLOCKER_PROJECTION;
	if (!outlook_model(outlook)->uses_inference || outlook_lost_by_edit(outlook, entry->field))
		return BLOCKER_NOT_INFERRED;
	return BLOCKER_NONE;
}

/* What is in the way and what to do about it, for the user.  Policy abort needs no entry. */
char *
describe_blocker(Blocker blocker, const Binding *binding, const Entry *entry)
{
	const char *label = binding_label(binding);

	switch (blocker)
	{
		case BLOCKER_GROUP_BY:
			return psprintf("Binding \"%s\" groups by field \"%s\", which the reset removes. "
							"Declare the field in the collection's schema, or change groupBy.",
							label, entry->field);
		case BLOCKER_PROJECTION:
			return psprintf(
				"Binding \"%s\" requires projection \"%s\", which the reset deletes for good. "
				"Declare its location in the collection's schema, or stop requiring it.",
				label, entry->field);
		case BLOCKER_NOT_INFERRED:
			return psprintf("Binding \"%s\" requires field \"%s\", "
							"which the collection's new schema removes, reset or not. "
							"Keep the field in the schema, or stop requiring it.",
							label, entry->field);
		default:
			return psprintf(
				"Binding \"%s\" has onIncompatibleSchemaChange: abort. "
				"Raise its backfill counter to accept the reset, or choose another policy.",
				label);
	}
}
