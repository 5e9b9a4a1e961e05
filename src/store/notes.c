/*
 * notes.c
 *		Rows that one trigger saw, kept for a rule that runs later in the same transaction.
 *
 * A deferred trigger fires once for each row, but Settle must judge a commit as a whole.  So an
 * immediate trigger notes each row, and the first deferred firing takes all the notes.
 *
 * A noted row keeps its toasted values as pointers.  Those stay good until the transaction
 * ends, even for the old version of a row, since nothing can remove what we have yet to commit.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "utils/memutils.h"

#include "store/notes.h"

typedef struct Slip
{
	Note note;
	SubTransactionId made_in;
	SubTransactionId taken_in;
} Slip;

typedef struct Notebook
{
	List *slips;
	int taken; /* how many of them, from the start */
	TupleDesc desc;
} Notebook;

static Notebook notebooks[NOTE_KINDS];

/* Is there a callback to empty the notebooks when the transaction's memory goes? */
static bool in_use = false;

static void
forget_all(void *arg)
{
	memset(notebooks, 0, sizeof(notebooks));
	in_use = false;
}

/* Subtransactions are numbered as they start, so what an abort undoes is always a tail. */
static void
roll_back(SubXactEvent event, SubTransactionId aborted, SubTransactionId parent, void *arg)
{
	if (event != SUBXACT_EVENT_ABORT_SUB)
		return;

	for (Notebook *book = notebooks; book < notebooks + NOTE_KINDS; book++)
	{
		while (book->taken > 0 &&
			   ((Slip *) list_nth(book->slips, book->taken - 1))->taken_in >= aborted)
			book->taken--;
		while (book->slips != NIL && ((Slip *) llast(book->slips))->made_in >= aborted)
			book->slips = list_delete_last(book->slips);
	}
}

/* Call it in TopTransactionContext. */
static Note *
add_note(NoteKind kind)
{
	static bool watching_aborts = false;
	static MemoryContextCallback at_end = {.func = forget_all};
	Slip *slip = palloc0(sizeof(Slip));

	if (!watching_aborts)
	{
		RegisterSubXactCallback(roll_back, NULL);
		watching_aborts = true;
	}
	if (!in_use)
	{
		MemoryContextRegisterResetCallback(TopTransactionContext, &at_end);
		in_use = true;
	}

	slip->made_in = GetCurrentSubTransactionId();
	notebooks[kind].slips = lappend(notebooks[kind].slips, slip);
	return &slip->note;
}

/*
 * Notes rows without looking at them, so that nothing can fail here while flowrules is paused.
 */
void
note_rows(NoteKind kind, TupleDesc desc, HeapTuple old_tuple, HeapTuple new_tuple)
{
	MemoryContext caller_context = MemoryContextSwitchTo(TopTransactionContext);
	Notebook *book = &notebooks[kind];
	Note *note = add_note(kind);

	if (book->desc == NULL || book->desc->natts != desc->natts ||
		book->desc->tdtypeid != desc->tdtypeid)
		book->desc = CreateTupleDescCopyConstr(desc);
	note->old_row = (Row){heap_copytuple(old_tuple), book->desc};
	note->new_row = (Row){heap_copytuple(new_tuple), book->desc};
	MemoryContextSwitchTo(caller_context);
}

void
note_value(NoteKind kind, const char *name, const char *value)
{
	MemoryContext caller_context = MemoryContextSwitchTo(TopTransactionContext);
	Note *note = add_note(kind);

	note->name = pstrdup(name);
	note->value = pstrdup(value);
	MemoryContextSwitchTo(caller_context);
}

/* The notes that have not been taken before, oldest first. */
List *
notes_take(NoteKind kind)
{
	Notebook *book = &notebooks[kind];
	List *notes = NIL;

	for (; book->taken < list_length(book->slips); book->taken++)
	{
		Slip *slip = list_nth(book->slips, book->taken);

		slip->taken_in = GetCurrentSubTransactionId();
		notes = lappend(notes, &slip->note);
	}
	return notes;
}

/* The newest note, taken or not; or NULL. */
const Note *
notes_latest(NoteKind kind)
{
	return notebooks[kind].slips ? &((Slip *) llast(notebooks[kind].slips))->note : NULL;
}
