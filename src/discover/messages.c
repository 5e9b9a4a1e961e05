/*
 * messages.c
 *		What Keep and Review tell a capture's owner.
 */
#include "postgres.h"

#include "discover/messages.h"

#define MAX_BINDINGS_TO_NAME 20

/* Names bindings for a sentence, as in: "a", "b" and 3 more. */
char *
describe_bindings(const List *bindings)
{
	int named = Min(list_length(bindings), MAX_BINDINGS_TO_NAME);
	StringInfoData list;

	initStringInfo(&list);
	for (int i = 0; i < named; i++)
		appendStringInfo(&list, "%s\"%s\"", i > 0 ? ", " : "",
						 binding_label(list_nth(bindings, i)));
	if (named < list_length(bindings))
		appendStringInfo(&list, " and %d more", list_length(bindings) - named);
	return list.data;
}

/* What was taken back, in sentences.  "collections" names those that have been restored. */
char *
describe_merge(const Capture *before, const Merge *merge, const List *collections)
{
	StringInfoData text;

	initStringInfo(&text);
	if (hand_written_bindings(before) != NIL)
		appendStringInfoString(&text, MSG_KEPT);
	else
		appendStringInfoString(
			&text, "An automatic discovery of a file source changes no existing collection.");

	if (merge->dropped != NIL)
		appendStringInfo(&text, " It would have deleted these, which are kept: %s.",
						 describe_bindings(merge->dropped));
	if (merge->withheld != NIL)
		appendStringInfo(&text,
						 " It found %s, which is not added, since its collection is in use.",
						 describe_bindings(merge->withheld));
	else if (merge->dropped != NIL && before->connector.is_file_source)
		appendStringInfoString(
			&text, " Any new root is added disabled, so that no file is captured twice.");
	foreach_ptr(const char, collection, collections)
		appendStringInfo(&text, " Collection %s keeps its key and schema.", collection);
	return text.data;
}
