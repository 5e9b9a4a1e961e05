/*
 * pending.c
 *		Rows that one trigger saw, kept for a later one in the same transaction.
 *
 * A deferred trigger fires once for each row, but Settle must judge a commit as a whole.  So an
 * immediate trigger adds each row here, and the first deferred firing takes them all.
 *
 * A pending row keeps its toasted values as pointers.  Those stay good even for the old version
 * of a row, since nothing can remove what we have yet to commit, and a table cannot be
 * rewritten while it has deferred events.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "utils/memutils.h"

#include "db/pending.h"

typedef struct PendingItem
{
	PendingRow row;
	SubTransactionId added_in;
	SubTransactionId taken_in;
} PendingItem;

typedef struct PendingList
{
	List *items;
	int taken;		/* how many of them, from the start */
	TupleDesc desc; /* of the latest */
} PendingList;

static PendingList lists[PENDING_KINDS];

/* Is there a callback to empty the lists when the transaction's memory goes? */
static bool in_use = false;

/* Empties the lists when the transaction's memory is freed. */
static void
forget_all(void *arg)
{
	memset(lists, 0, sizeof(lists));
	in_use = false;
}

/*
 * Takes back what an aborted subtransaction added or took.  Subtransactions are numbered as
 * they start, so that is always the end of a list.
 */
static void
roll_back(SubXactEvent event, SubTransactionId aborted, SubTransactionId parent, void *arg)
{
	if (event != SUBXACT_EVENT_ABORT_SUB)
		return;

	for (PendingList *list = lists; list < lists + PENDING_KINDS; list++)
	{
		while (list->taken > 0 &&
			   ((PendingItem *) list_nth(list->items, list->taken - 1))->taken_in >= aborted)
			list->taken--;
		while (list->items != NIL && ((PendingItem *) llast(list->items))->added_in >= aborted)
			list->items = list_delete_last(list->items);
	}
}

/*
 * Saves copies of a row's old and new versions until the transaction ends.  It does not look at
 * their columns, so that nothing can fail here while flowrules is paused.
 */
void
pending_add(PendingKind kind, TupleDesc desc, HeapTuple old_tuple, HeapTuple new_tuple)
{
	static bool watching_aborts = false;
	static MemoryContextCallback at_end = {.func = forget_all};
	MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);
	PendingList *list = &lists[kind];
	PendingItem *item = palloc(sizeof(PendingItem));

	if (!watching_aborts)
		RegisterSubXactCallback(roll_back, NULL);
	if (!in_use)
		MemoryContextRegisterResetCallback(TopTransactionContext, &at_end);
	watching_aborts = in_use = true;

	/* A migration can change the table between two writes. */
	if (list->desc == NULL || !equalTupleDescs(list->desc, desc))
		list->desc = CreateTupleDescCopyConstr(desc);

	*item = (PendingItem){.row = {{heap_copytuple(old_tuple), list->desc},
								  {heap_copytuple(new_tuple), list->desc}},
						  .added_in = GetCurrentSubTransactionId()};
	list->items = lappend(list->items, item);
	MemoryContextSwitchTo(caller);
}

/* The rows that have not been taken before, oldest first. */
List *
pending_take(PendingKind kind)
{
	PendingList *list = &lists[kind];
	List *rows = NIL;

	for (; list->taken < list_length(list->items); list->taken++)
	{
		PendingItem *item = list_nth(list->items, list->taken);

		item->taken_in = GetCurrentSubTransactionId();
		rows = lappend(rows, &item->row);
	}
	return rows;
}

/* The newest row, taken or not; or NULL. */
const PendingRow *
pending_latest(PendingKind kind)
{
	return lists[kind].items ? &((PendingItem *) llast(lists[kind].items))->row : NULL;
}
