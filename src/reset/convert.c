/*
 * convert.c
 *		Converting the resets, drafts and pauses of releases 0.1.0 and 0.2.0.
 *
 * They kept lifted entries out of the specs, and read the history to catch up.  Here each entry
 * that a spec lacks for that reason becomes one that it is owed, and the ordinary step does the rest.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "db/earlier_releases.h"
#include "db/history.h"
#include "model/binding.h"
#include "model/revision.h"
#include "reset/draft.h"
#include "reset/versions.h"

/* Adds stored entries to what a spec is owed. */
static void
owe(const char *name, SpecType type, const List *entries)
{
	state_mark_behind(list_make1((void *) name), type);
	state_set_owed(name, list_concat(state_backlog(name).owed, entries));
}

/*
 * Resets.
 */

typedef struct FormerFields
{
	const text *spec;
	List *names;
} FormerFields;

/* For try_subxact(), since the model may be one that cannot be predicted. */
static bool
predict_former_fields(void *arg)
{
	FormerFields *former = arg;
	int64 work = 0;

	former->names = fields_predict(span_of_text(former->spec), INFERENCE_AS_HELD, NO_SPAN, NIL,
								   &work, CurrentMemoryContext)
						->names;
	return true;
}

/*
 * The fields that a collection had before its reset.  NIL if they are not known, which can only
 * get an entry refused.
 */
static List *
fields_before_reset(const LiveSpec *live, const Reset *reset)
{
	const HistoryRow *before = host_history_before(live, reset->pub_id);
	FormerFields former = {before ? stored_json(before->spec) : NULL, NIL};

	if (former.spec != NULL)
		(void) try_subxact(predict_former_fields, &former);
	return former.names;
}

/* Earlier releases did not record which fields a reset took away.  This works that out. */
static void
convert_reset(const char *name)
{
	Collection *collection = collection_of(collections_create(), name);
	const LiveSpec *live = collection_live(collection);
	Reset reset = *collection_reset(collection);
	NameSet *seen = name_set_create();

	if (live == NULL)
	{
		state_forget_reset(name);
		return;
	}

	foreach_ptr(char, field,
				list_concat(state_fields_on_hold(name), fields_before_reset(live, &reset)))
	{
		if (name_set_add(seen, field) &&
			collection_field(collection, field).status != PROJECTION_USABLE)
			reset.taken_fields = lappend(reset.taken_fields, field);
	}
	state_save_reset(&reset);
}

/*
 * What the agent has deleted while flowrules was not looking.  It names each in the history.
 */

/* The exclusions that the agent deleted in one publication of a task. */
static List *
deleted_exclusions(const HistoryRow *row, const HistoryRow *previous)
{
	TaskModel *after = stored_materialization(row->spec);
	List *deleted = NIL;

	foreach_ptr(Binding, binding, stored_materialization(previous->spec)->bindings)
	{
		foreach_ptr(const Entry, entry, binding_entries(binding))
		{
			const char *line =
				psprintf(AGENT_REMOVED_EXCLUSION, entry->field, binding_collection(binding));

			CHECK_FOR_INTERRUPTS();
			if (entry->kind != ENTRY_EXCLUDE || strstr(row->detail, line) == NULL)
				continue;
			if (binding_entry(task_find_binding(after, binding), ENTRY_EXCLUDE, entry->field) ==
				NULL)
				deleted = lappend(deleted, palloc_copy(StoredEntry, binding, *entry));
		}
	}
	return deleted;
}

/* The projections that the agent deleted in one publication of a collection. */
static List *
deleted_projections(const char *name, const HistoryRow *row, const HistoryRow *previous)
{
	List *deleted = NIL;

	foreach_ptr(const Entry, entry,
				collection_projections(collection_read(stored_json(previous->spec))))
	{
		const char *line =
			psprintf(AGENT_REMOVED_PROJECTION, entry->field, projection_pointer(entry));

		if (strstr(row->detail, line) != NULL)
			deleted =
				lappend(deleted, palloc_copy(StoredEntry, binding_recall(name, "{}"), *entry));
	}
	return deleted;
}

/* Owes a spec all that the agent has deleted from it since flowrules last saw it. */
static void
convert_unseen(const UnseenSpec *unseen, SpecType type)
{
	const LiveSpec *live = host_live_spec(unseen->name, type);
	const HistoryRow *row = live ? host_history_at(live, live->last_pub_id) : NULL;
	List *deleted = NIL;

	if (state_mode(RULE_RESETS, unseen->name) != MODE_ENFORCE)
		return;

	while (row != NULL && row->published_at >= unseen->since)
	{
		const HistoryRow *previous = host_history_before(live, row->pub_id);

		if (previous == NULL || !previous->spec.datum)
			break;
		deleted = list_concat(deleted, type == SPEC_COLLECTION
										   ? deleted_projections(live->name, row, previous)
										   : deleted_exclusions(row, previous));
		row = previous;
	}
	if (deleted != NIL)
		owe(unseen->name, type, deleted);
}

/*
 * Drafts.
 */

/* Gives a drafted task back the entries that an earlier release lifted out of it. */
static void
put_lifts_back(const OldEdit *old)
{
	const char *name = old->edit.materialization;
	const text *spec = draft_spec_model(host_draft_spec(old->draft_id, name));
	TaskModel *model;
	Revision *revision;

	if (spec == NULL)
		return;
	if (old->edit.added && edit_is_current(&old->edit, spec))
	{
		host_delete_draft_spec(old->draft_id, name);
		return;
	}

	model = materialization_read_drafted(spec);
	if (model->problem != NULL)
		return;
	revision = revision_begin(model);
	foreach_ptr(const StoredEntry, lift, old->lifts)
	{
		Binding *binding = task_find_binding(model, lift->binding);

		if (binding == NULL)
			continue;
		if (binding_entry(binding, lift->entry.kind, lift->entry.field) == NULL &&
			binding_opposite(binding, &lift->entry) == NULL)
			revision_move(revision, binding, &lift->entry, IN_FIELDS);
	}
	host_set_draft_spec(old->draft_id, name, revision_finish(revision), 0);
}

/* The edits are those of one draft.  Settle finds the lifts of one that is sealed, and stays. */
static void
convert_draft(FlowId draft_id, const List *edits)
{
	bool exists = host_lock_draft(draft_id, WAIT) != NULL;
	DraftUse use = host_draft_use(draft_id, 0);
	bool is_requested = false;

	foreach_ptr(const OldEdit, old, edits)
	{
		if (use.committed)
			owe(old->edit.materialization, SPEC_MATERIALIZATION, old->lifts);
		else if (exists && !use.queued_sealed)
			put_lifts_back(old);
		if (old->edit.requested)
			is_requested = true;
	}
	if (use.committed || use.queued_sealed)
		return;
	if (use.queued || is_requested)
		prepare_again(draft_id, use.queued);
}

/* Notes what each live spec is owed.  Returns whether there was anything to convert. */
ENTRY_POINT(convert_resets)
{
	const List *resets = state_old_resets();
	const List *unseen_specs = state_unseen_specs();

	foreach_ptr(const char, name, resets)
	{
		MemoryContext outer = scratch_begin();

		convert_reset(name);
		scratch_end(outer);
	}
	foreach_ptr(const UnseenSpec, unseen, unseen_specs)
	{
		MemoryContext outer = scratch_begin();

		convert_unseen(unseen, SPEC_COLLECTION);
		convert_unseen(unseen, SPEC_MATERIALIZATION);
		scratch_end(outer);
	}
	PG_RETURN_BOOL(resets != NIL || unseen_specs != NIL);
}

/* Prepares each draft anew.  Returns whether there were any. */
ENTRY_POINT(convert_drafts)
{
	NameMap *by_draft = name_map_create();
	List *draft_ids = NIL;

	foreach_ptr(OldEdit, old, state_take_old_edits())
	{
		char *draft_id = flow_id_to_text(old->draft_id);
		List *edits = name_map_get(by_draft, draft_id);

		if (edits == NIL)
			draft_ids = lappend(draft_ids, draft_id);
		name_map_put(by_draft, draft_id, lappend(edits, old));
	}
	foreach_ptr(const char, draft_id, draft_ids)
	{
		MemoryContext outer = scratch_begin();

		convert_draft(flow_id_from_text(draft_id), name_map_get(by_draft, draft_id));
		scratch_end(outer);
	}
	PG_RETURN_BOOL(draft_ids != NIL);
}

ENTRY_POINT(convert_grants)
{
	state_replace_old_release();
	PG_RETURN_VOID();
}
