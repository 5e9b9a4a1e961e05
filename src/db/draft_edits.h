/*
 * draft_edits.h
 *		What Prepare did to drafts.
 */
#ifndef FLOWRULES_DRAFT_EDITS_H
#define FLOWRULES_DRAFT_EDITS_H

#include "db/events.h"
#include "db/query.h"
#include "model/entries.h"

/* What the records of one task's entries may take, in each table that has them. */
#define MAX_RECORDS_BYTES ((size_t) 32 * 1024 * 1024)

/* An entry with its binding, in a table of flowrules. */
typedef struct StoredEntry
{
	Binding *binding;
	Entry entry;
	bool is_from_copy; /* Prepare moved it in a copy of the live spec, which it had added */
} StoredEntry;

/* The columns collection, resource, kind, spelling and config, as arguments. */
#define STORED_ENTRY_ARGS(stored) \
	arg_text(binding_collection((stored)->binding)), \
		arg_text(binding_address((stored)->binding)), \
		arg_text(entry_kind_name((stored)->entry.kind)), arg_span((stored)->entry.name), \
		arg_span((stored)->entry.config)

/* A drafted spec as Prepare has left it. */
typedef struct DraftEdit
{
	const char *materialization;
	bool added;			/* Prepare copied the live spec into the draft */
	bool requested;		/* ahead of a publication that is still to come */
	const char *digest; /* of the text that Prepare left */
	StoredJson written; /* the user's array of bindings, if Prepare has changed it */
	const char *notes;	/* lines for the history, if that text is published */
} DraftEdit;

extern StoredEntry *read_stored_entry(const Row *row);
extern bool state_knows_draft(FlowId draft_id);
extern void state_add_edit(FlowId draft_id, const DraftEdit *edit, const List *moved);
extern List *state_edits(FlowId draft_id, const char *materialization);
extern List *state_moved_entries(FlowId draft_id, const char *materialization);
extern void state_forget_edit(FlowId draft_id, const char *materialization);
extern void state_add_submission(const Cause *cause, const char *materialization,
								 const text *model);
extern bool state_submission(const Cause *cause, const char *materialization,
							 StoredJson *model);
extern void state_forget_submissions(const Cause *cause);
extern void state_forget_draft(FlowId draft_id);

#endif
