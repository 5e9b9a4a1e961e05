/*
 * file_source.c
 *		What the rules for file sources share.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "rules/common/file_source.h"
#include "rules/common/scratch.h"

#define MAX_BINDINGS_TO_NAME 20

/* The host's column saves reading the model, when the agent has filled it in. */
bool
is_file_source(LiveSpec *capture)
{
	return ledger_is_filesource(capture->image ? capture->image
											   : capture_image(stored_json(&capture->spec)));
}

/* The names of the live file-source captures under a prefix, in byte order. */
List *
file_source_names(const char *prefix)
{
	List *names = NIL;
	ListCell *cell;

	foreach(cell, host_capture_images(prefix))
	{
		LiveSpec *listed = lfirst(cell);
		MemoryContext outer = scratch_begin();
		LiveSpec *capture = listed->image ? listed : host_live_spec(listed->name, SPEC_CAPTURE);
		bool wanted = capture != NULL && is_file_source(capture);

		scratch_end(outer);
		if (wanted)
			names = lappend(names, (void *) listed->name);
	}
	return names;
}

/* Bindings as a list in a sentence. */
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
