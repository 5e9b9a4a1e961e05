/*
 * lost.c
 *		Finding, in a capture's history, the hand-written bindings that auto-discovers removed.
 *
 * The history has no row for a discover that changed nothing.  So a table that was dropped before
 * any auto-discover had published it looks just like a query, unless flowrules saw it go.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/datum.h"

#include "discover/lost.h"
#include "discover/messages.h"
#include "discover/past.h"
#include "model/binding.h"
#include "model/root.h"

/* A walk through one capture's history.  It holds one page of rows, and what is known so far. */
typedef struct Walk
{
	MemoryContext context;
	const char *name;
	List *lost;
	NameMap *findings; /* as a Capture has them, from the auto-discovers so far */
	Datum previous;	   /* the model before the row at hand, as it is stored */
} Walk;

/* The capture's model in a history row.  If the row is NULL, the model has no bindings. */
TaskModel *
capture_of_history(const HistoryRow *row)
{
	return capture_read_past(row ? stored_json(row->spec) : NULL);
}

/* Forgets the lost bindings that a model has, or all of them if the capture was deleted. */
static void
forget_restored(Walk *walk, TaskModel *model)
{
	ListCell *cell;

	foreach(cell, walk->lost)
	{
		LostBinding *lost = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (span_is_set(model->root) && task_find_binding(model, lost->binding) == NULL)
			continue;
		walk->lost = foreach_delete_current(walk->lost, cell);
		pfree((void *) lost->binding->collection_name);
		pfree(lost->binding);
		pfree(lost);
	}
}

/* Adds those of the bindings that a row dropped which no earlier auto-discover returned. */
static void
add_dropped(Walk *walk, const HistoryRow *row, const Capture *before, const List *dropped)
{
	bool is_lone_stream =
		before->connector.is_file_source && list_length(before->model->bindings) == 1;

	foreach_ptr(const Binding, binding, filter_bindings(before->connector, dropped))
	{
		MemoryContext caller;

		CHECK_FOR_INTERRUPTS();
		if (finding_of(before, binding) == RETURNED)
			continue;
		caller = MemoryContextSwitchTo(walk->context);
		walk->lost =
			lappend(walk->lost, palloc_copy(LostBinding, binding_copy(binding),
											row->published_at, row->pub_id, is_lone_stream));
		MemoryContextSwitchTo(caller);
	}
}

/*
 * Records that the bindings in an auto-discover's row were returned.  If Keep rewrote the row,
 * that is sure only of the new ones.
 */
static void
note_published(Walk *walk, const HistoryRow *row, Capture *before, const TaskModel *model)
{
	const List *returned = model->bindings;

	if (strstr(row->detail, MSG_KEPT) != NULL)
		returned = capture_dropped_bindings(model, before->model);

	foreach_ptr(const Binding, binding, returned)
	{
		MemoryContext caller;

		CHECK_FOR_INTERRUPTS();
		if (finding_of(before, binding) != NOT_SEEN)
			continue;
		caller = MemoryContextSwitchTo(walk->context);
		note_finding(before, binding, RETURNED);
		MemoryContextSwitchTo(caller);
	}
}

/* Compares an auto-discover's row with the model before it, for what it dropped and returned. */
static void
walk_auto_discover(Walk *walk, const HistoryRow *row, const TaskModel *model)
{
	const text *spec = stored_json((StoredJson){walk->previous});

	/* The capture may have had another connector then, whose removals were right. */
	Capture before = {.name = walk->name,
					  .connector = find_connector(spec),
					  .model = capture_read_past(spec),
					  .findings = walk->findings};
	const List *dropped = capture_dropped_bindings(before.model, model);

	if (dropped != NIL && !state_is_intended_removal(walk->name, row->pub_id))
		add_dropped(walk, row, &before, dropped);

	/* A file source's root may be written again by hand, so was_moved_root() looks closer. */
	if (before.connector.is_listed && !before.connector.is_file_source)
		note_published(walk, row, &before, model);
}

/* Takes the walk one row further. */
static void
walk_row(Walk *walk, const HistoryRow *row)
{
	bool is_auto_discover = history_is_auto_discover(row);
	MemoryContext outer = scratch_begin();

	if (walk->lost != NIL || is_auto_discover)
	{
		TaskModel *model = capture_of_history(row);

		forget_restored(walk, model);
		if (is_auto_discover && model->problem == NULL)
			walk_auto_discover(walk, row, model);
	}
	scratch_end(outer);

	if (walk->previous)
		pfree(DatumGetPointer(walk->previous));
	outer = MemoryContextSwitchTo(walk->context);
	walk->previous = row->spec.datum ? datumCopy(row->spec.datum, false, -1) : (Datum) 0;

	/* A capture that is made anew inherits nothing. */
	if (!row->spec.datum && name_map_values(walk->findings) != NIL)
		walk->findings = name_map_create();
	MemoryContextSwitchTo(outer);
}

/*
 * Was a file source's only binding rightly dropped, because its root moved?  This walks back
 * through the models that had the binding.  It was a root if an auto-discover returned it, or
 * if a config pointed at it that has since been edited to point at the new root.
 */
static bool
was_moved_root(const LiveSpec *live, const LostBinding *lost)
{
	const TaskModel *result = capture_of_history(host_history_at(live, lost->pub_id));
	const char *root = binding_stream(lost->binding);
	const char *new_root = result->bindings ? binding_stream(linitial(result->bindings)) : "";
	FlowId reached = lost->pub_id;
	bool had_it = true;
	bool moved = false;

	while (had_it && !moved)
	{
		MemoryContext outer = scratch_begin();
		const HistoryRow *row = host_history_before(live, reached);
		TaskModel *model = capture_of_history(row);
		const Binding *same = task_find_binding(model, lost->binding);

		CHECK_FOR_INTERRUPTS();
		had_it = row != NULL && same != NULL && strcmp(binding_stream(same), root) == 0;
		if (had_it)
		{
			bool is_stock_discover =
				history_is_auto_discover(row) && !strstr(row->detail, MSG_KEPT);
			bool was_returned = is_stock_discover && list_length(model->bindings) == 1;

			moved = was_returned ||
					root_has_moved(root, task_config(model), new_root, task_config(result));
			reached = row->pub_id;
		}
		scratch_end(outer);
	}
	return moved;
}

/* Leaves out the lost bindings that flowrules knew to be discovered ones when they were dropped. */
static List *
without_former(const char *name, const List *lost)
{
	List *bindings = NIL;

	foreach_ptr(const LostBinding, each, lost)
		bindings = lappend(bindings, each->binding);
	return list_difference_ptr(lost,
							   state_former_bindings(name, lost, binding_digests(bindings)));
}

/*
 * A LostBinding, in its latest form, for each that an auto-discover removed and no later model
 * had.
 */
List *
find_lost_bindings(const LiveSpec *live)
{
	Walk walk = {
		.context = CurrentMemoryContext, .name = live->name, .findings = name_map_create()};
	List *lost = NIL;
	FlowId reached = 0;

	for (bool more = true; more;)
	{
		MemoryContext outer = scratch_begin();
		const List *page = host_history_after(live, reached);

		foreach_ptr(const HistoryRow, row, page)
		{
			CHECK_FOR_INTERRUPTS();
			walk_row(&walk, row);
			reached = row->pub_id;
		}
		more = page != NIL;
		scratch_end(outer);
	}

	forget_restored(&walk, task_read(TASK_CAPTURE, stored_json(live->spec)));
	foreach_ptr(LostBinding, each, without_former(live->name, walk.lost))
	{
		if (!each->is_lone_stream || !was_moved_root(live, each))
			lost = lappend(lost, each);
	}
	return lost;
}
