/*
 * replay.c
 *		What happened to a task while no trigger was looking, read from its history.
 *
 * During a pause the host is stock.  Users rename tables, the agent deletes exclusions, and a
 * draft that was prepared before may commit with its lifts.  This follows each entry through
 * those models, two at a time, up to the one that is live.
 */
#include "postgres.h"

#include "reset/reset.h"

typedef struct Replay
{
	MemoryContext context; /* of the results */
	List *entries;
	List *lifts; /* of drafts that were committed */
	List *commits;
} Replay;

static MissedEntry *
track(Replay *replay, Binding *binding, const Entry *entry)
{
	MemoryContext caller = MemoryContextSwitchTo(replay->context);
	MissedEntry *missed = palloc_copy(MissedEntry, .binding = binding_copy(binding),
									  .entry = entry_recall(entry_kind_name(entry->kind),
															span_to_cstring(entry->name),
															span_to_cstring(entry->config)));

	replay->entries = lappend(replay->entries, missed);
	MemoryContextSwitchTo(caller);
	return missed;
}

/* The agent lists in the history each thing that it had to fix in a model, after a dash. */
static NameMap *
lines_of(const char *detail)
{
	NameMap *lines = name_map_create();
	char *rest = pstrdup(detail);
	char *line;

	while ((line = strsep(&rest, "\n")) != NULL)
		name_map_put(lines, has_prefix(line, "- ") ? line + 2 : line, line);
	return lines;
}

/* Follows the entries that are tracked from one model into the next. */
static void
follow_entries(Replay *replay, const HistoryRow *row, TaskModel *before, Binding **matches)
{
	foreach_ptr(MissedEntry, missed, replay->entries)
	{
		const Entry *entry = &missed->entry;
		Binding *was = task_find_binding(before, missed->binding);
		Binding *is = was ? matches[was->index] : NULL;
		bool is_later = missed->hold != NULL && row->published_at > missed->hold->changed_at;

		if (was == NULL)
			continue;
		if (is == NULL || binding_entry(is, entry->kind, entry->field) != NULL)
			missed->lifted = missed->deleted = missed->removed = false;
		/* A touch can undo a return to a disabled binding, and leaves no history. */
		else if (is_later && entry->kind == ENTRY_REQUIRE && !row->by_system &&
				 (missed->hold->state != HOLD_RETURNING || binding_runs(before, was)))
			missed->removed |= binding_entry(was, entry->kind, entry->field) != NULL;
		missed->ended |= is_later && (is == NULL || binding_opposite(is, entry));

		if (is != NULL && !span_same_bytes(is->resource, missed->binding->resource))
		{
			MemoryContext caller = MemoryContextSwitchTo(replay->context);

			missed->binding = binding_copy(is);
			MemoryContextSwitchTo(caller);
		}
	}
}

static void
track_exclusions(Replay *replay, const HistoryRow *row, TaskModel *before, TaskModel *after,
				 Binding **matches)
{
	NameMap *fixes = lines_of(row->detail);

	foreach_ptr(Binding, was, before->bindings)
	{
		Binding *same = matches[was->index];
		Binding *is = same ? same : task_find_moved(after, was);

		foreach_ptr(const Entry, entry,
					is && !span_same_bytes(was->fields, is->fields) ? binding_entries(was)
																	: NIL)
		{
			MissedEntry *missed;

			if (entry->kind != ENTRY_EXCLUDE || binding_entry(is, entry->kind, entry->field))
				continue;
			missed = track(replay, is, entry);
			missed->deleted =
				row->by_system ||
				name_map_get(
					fixes,
					psprintf("removed dropped exclude projection %s of source collection %s",
							 entry->field, binding_collection(is))) != NULL;
			missed->removed = same && !missed->deleted && binding_opposite(is, entry) == NULL;
		}
	}
}

/* The draft is gone, so its user is taken to have written what Prepare saw. */
static void
track_lifts(Replay *replay, const FlowPublication *publication, TaskModel *before,
			TaskModel *after)
{
	foreach_ptr(const Lift, lift, replay->lifts)
	{
		const Entry *entry = &lift->entry;
		Binding *is = task_find_binding(after, lift->binding);
		BindingFacts binding = {.before = task_find_binding(before, lift->binding)};
		EntryFacts facts = {.author = AUTHOR_HAS_IT,
							.was_there =
								binding_entry(binding.before, entry->kind, entry->field)};

		if (lift->draft_id == publication->draft_id && is != NULL &&
			binding_entry(is, entry->kind, entry->field) == NULL &&
			lift_counts(lift, publication, &binding, &facts))
			track(replay, is, entry)->lifted = true;
	}
}

/* The one binding of a collection that has no match, or NULL. */
static Binding *
only_unmatched(const TaskModel *model, Binding **matches, const char *collection)
{
	Binding *only = NULL;

	foreach_ptr(Binding, binding, model->bindings)
	{
		if (matches[binding->index] != NULL ||
			strcmp(binding_collection(binding), collection) != 0)
			continue;
		if (only != NULL)
			return NULL;
		only = binding;
	}
	return only;
}

/*
 * The draft that had a renamed table's old path is gone, and the agent may have deleted the only
 * entry that both models shared.  Since no guess may lose an entry, a table that takes another's
 * place and has its counter is taken for the same one.
 */
static void
match_renamed(const TaskModel *before, const TaskModel *after, Binding **matches)
{
	Binding **inverse = palloc0(sizeof(Binding *) * list_length(after->bindings));

	foreach_ptr(Binding, was, before->bindings)
	{
		if (matches[was->index] != NULL)
			inverse[matches[was->index]->index] = was;
	}
	foreach_ptr(Binding, was, before->bindings)
	{
		const char *collection = binding_collection(was);
		Binding *is = matches[was->index] ? NULL : only_unmatched(after, inverse, collection);

		if (is != NULL && is->backfill == was->backfill &&
			only_unmatched(before, matches, collection) == was)
			matches[was->index] = is;
	}
}

static void
replay_row(Replay *replay, const HistoryRow *row, StoredJson previous)
{
	TaskModel *before = stored_materialization(previous);
	TaskModel *after = stored_materialization(row->spec);
	Binding **matches;

	foreach_ptr(MissedEntry, missed, replay->entries)
	{
		Binding *was = task_find_binding(before, missed->binding);

		if (was != NULL)
			was->held = lappend(was->held, &missed->entry);
	}
	matches = task_match_bindings(before, after);
	match_renamed(before, after, matches);

	follow_entries(replay, row, before, matches);
	track_exclusions(replay, row, before, after, matches);
	foreach_ptr(const FlowPublication, publication, replay->commits)
	{
		if (publication->pub_id == row->pub_id)
			track_lifts(replay, publication, before, after);
	}
}

/*
 * The entries that are, or may be, missing from the live model by no wish of its user.  Gives
 * each hold the binding that it has now.
 */
List *
replay_history(TaskFacts *task, const StepContext *context, const List *holds)
{
	Replay replay = {CurrentMemoryContext, NIL, state_unsettled_lifts(task->name), NIL};
	const HistoryRow *previous = NULL;
	FlowId draft_id = 0;

	foreach_ptr(const Lift, lift, replay.lifts)
	{
		DraftUse use = {0};

		if (lift->draft_id != draft_id)
			use = host_draft_use(draft_id = lift->draft_id, context->cause.publication_id);
		if (use.committed != NULL)
			replay.commits = lappend(replay.commits, (void *) use.committed);
	}
	task->missed_commits = replay.commits;

	foreach_ptr(Hold, hold, holds)
		replay.entries =
			lappend(replay.entries, palloc_copy(MissedEntry, .binding = hold->binding,
												.entry = hold->entry, .hold = hold));

	foreach_ptr(const HistoryRow, row, host_history_since(task->live, task->state.behind_since))
	{
		MemoryContext outer = scratch_begin();

		/* A publication that overtook an amendment was built from the model before that. */
		if (previous != NULL && previous->pub_id > row->pub_id)
			previous = host_history_before(task->live, row->pub_id);
		if (!row->is_new && row->published_at >= task->state.behind_since)
			replay_row(&replay, row, previous ? previous->spec : (StoredJson){0});
		scratch_end(outer);
		previous = row;
	}

	foreach_ptr(const MissedEntry, missed, replay.entries)
	{
		if (missed->hold == NULL)
			continue;
		missed->hold->changed |= missed->hold->binding != missed->binding;
		missed->hold->binding = missed->binding;
	}
	return replay.entries;
}
