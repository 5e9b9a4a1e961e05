/*
 * splice.c
 *		Editing a JSON document so that every other byte stays as it was.
 *
 * Removals and insertions are first turned into replacements of byte ranges, one container at a
 * time, because which commas must go or come depends on all the edits of that container.
 */
#include "postgres.h"

#include "json/splice.h"

/* A range of the document, perhaps empty, and what takes its place. */
typedef struct Splice
{
	Span range;
	Span replacement;
	int order;
} Splice;

/* An item to remove from a container or, if item is there, to insert before another. */
typedef struct ItemEdit
{
	Span container;
	const char *at; /* the start of an item's value, or the container's end */
	Span item;
	int order;
} ItemEdit;

struct Splicer
{
	Span document; /* with the whitespace around it */
	List *splices;
	List *item_edits;
};

static const char comma_text[] = ",";
static const Span comma = {comma_text, comma_text + 1};

static void
add_splice(Splicer *splicer, const char *start, const char *end, Span replacement)
{
	splicer->splices = lappend(splicer->splices, palloc_copy(Splice, {start, end}, replacement,
															 list_length(splicer->splices)));
}

static void
add_item_edit(Splicer *splicer, Span container, const char *at, Span item)
{
	Assert(span_kind(container) == SPAN_OBJECT || span_kind(container) == SPAN_ARRAY);
	splicer->item_edits =
		lappend(splicer->item_edits,
				palloc_copy(ItemEdit, container, at, item, list_length(splicer->item_edits)));
}

/* Starts collecting edits.  The document itself is never changed. */
Splicer *
splicer_begin(const text *document)
{
	const char *start = VARDATA_ANY(document);

	return palloc_copy(Splicer, .document = {start, start + VARSIZE_ANY_EXHDR(document)});
}

/* Puts other JSON text in the place of a value. */
void
splice_replace(Splicer *splicer, Span value, Span replacement)
{
	add_splice(splicer, value.start, value.end, replacement);
}

/* Removes the member or element that has this value. */
void
splice_remove(Splicer *splicer, Span container, Span value)
{
	add_item_edit(splicer, container, value.start, NO_SPAN);
}

/* Removes a member with its duplicates, one of which would otherwise take its place. */
void
splice_remove_member(Splicer *splicer, Span object, const char *name)
{
	foreach_item(member, object)
	{
		if (span_string_is(member.key, name))
			splice_remove(splicer, object, member.value);
	}
}

/*
 * Inserts an element, or a member with its key, before the item that has this value, or last if
 * "before" is absent.  Items for one place keep the order in which they were given.
 */
void
splice_insert(Splicer *splicer, Span container, Span before, Span item)
{
	add_item_edit(splicer, container, before.start ? before.start : container.end, item);
}

/* Replaces a member's value, or adds the member.  The name must need no escaping. */
void
splice_set_member(Splicer *splicer, Span object, const char *name, const char *value)
{
	Span current = span_member(object, name);

	if (current.start != NULL)
		splice_replace(splicer, current, span_of_cstring(value));
	else
		splice_insert(splicer, object, NO_SPAN,
					  span_of_cstring(psprintf("\"%s\":%s", name, value)));
}

/*
 * Sorts by container, then by place, then in the order given.  A document is smaller than 1 GB,
 * so the distance between two places fits an int.
 */
static int
compare_item_edits(const ListCell *left, const ListCell *right)
{
	const ItemEdit *a = lfirst(left);
	const ItemEdit *b = lfirst(right);

	if (a->container.start != b->container.start)
		return (int) (a->container.start - b->container.start);
	if (a->at != b->at)
		return (int) (a->at - b->at);
	return a->order - b->order;
}

/* Sorts by place, with an insertion before a replacement there, and then in the order given. */
static int
compare_splices(const ListCell *left, const ListCell *right)
{
	const Splice *a = lfirst(left);
	const Splice *b = lfirst(right);

	if (a->range.start != b->range.start)
		return (int) (a->range.start - b->range.start);
	if (a->range.end != b->range.end)
		return (int) (a->range.end - b->range.end);
	return a->order - b->order;
}

/* The item edit at this index if it is for this place in this container, or else NULL. */
static const ItemEdit *
edit_at(const Splicer *splicer, int index, Span container, const char *at)
{
	const ItemEdit *edit;

	if (index >= list_length(splicer->item_edits))
		return NULL;
	edit = list_nth(splicer->item_edits, index);
	return edit->container.start == container.start && edit->at == at ? edit : NULL;
}

/*
 * Resolves the edits of one container, which start at this index, and returns the index after
 * them.  A removed item takes the comma before it along, or the one after it while nothing has
 * been kept.
 */
static int
resolve_container(Splicer *splicer, int index)
{
	Span container = ((ItemEdit *) list_nth(splicer->item_edits, index))->container;
	const char *last_end = container.start + 1;
	const char *leading_cut = NULL; /* the start of the removed items, while none is kept */
	bool any_kept = false;
	List *waiting = NIL; /* insertions, until an item is kept to put them before */
	const ItemEdit *edit;

	foreach_item(item, container)
	{
		const char *start = item.in_object ? item.key.start : item.value.start;
		bool removed = false;

		while ((edit = edit_at(splicer, index, container, item.value.start)) != NULL)
		{
			index++;
			if (edit->item.start == NULL)
				removed = true;
			else
				waiting = lappend(waiting, (void *) edit);
		}

		if (removed && any_kept)
			add_splice(splicer, last_end, item.value.end, NO_SPAN);
		else if (removed && leading_cut == NULL)
			leading_cut = start;
		else if (!removed)
		{
			if (!any_kept && leading_cut != NULL)
				add_splice(splicer, leading_cut, start, NO_SPAN);
			foreach_ptr(const ItemEdit, insertion, waiting)
			{
				add_splice(splicer, start, start, insertion->item);
				add_splice(splicer, start, start, comma);
			}
			waiting = NIL;
			any_kept = true;
		}
		last_end = item.value.end;
	}

	if (!any_kept && leading_cut != NULL)
		add_splice(splicer, leading_cut, last_end, NO_SPAN);
	while ((edit = edit_at(splicer, index, container, container.end)) != NULL)
	{
		index++;
		waiting = lappend(waiting, (void *) edit);
	}
	foreach_ptr(const ItemEdit, insertion, waiting)
	{
		if (any_kept || insertion != linitial(waiting))
			add_splice(splicer, last_end, last_end, comma);
		add_splice(splicer, last_end, last_end, insertion->item);
	}
	return index;
}

/* The length of the edited document.  Raises an error if the sorted splices overlap. */
static size_t
measure_result(const Splicer *splicer)
{
	const char *reached = splicer->document.start;
	size_t length = span_length(splicer->document);

	foreach_ptr(const Splice, splice, splicer->splices)
	{
		if (splice->range.start < reached || splice->range.end > splicer->document.end)
			elog(ERROR, "splices overlap or leave their document");
		reached = splice->range.end;
		length = length - span_length(splice->range) + span_length(splice->replacement);
	}

	if (length > MaxAllocSize - VARHDRSZ)
		ereport(ERROR, (errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
						errmsg("edited model would be larger than 1 GB")));
	return length;
}

/* Copies a span's bytes to "out", and returns the place after them. */
static char *
copy_span(char *out, Span span)
{
	if (span.start != NULL)
		memcpy(out, span.start, span_length(span));
	return out + span_length(span);
}

/* Applies all the edits, and returns the result as a new document. */
text *
splicer_finish(Splicer *splicer)
{
	const char *copied = splicer->document.start;
	size_t length;
	text *result;
	char *out;

	list_sort(splicer->item_edits, compare_item_edits);
	for (int index = 0, next; index < list_length(splicer->item_edits); index = next)
	{
		next = resolve_container(splicer, index);
		if (next == index)
			elog(ERROR, "splice names no item of its container");
	}
	list_sort(splicer->splices, compare_splices);
	length = measure_result(splicer);
	result = palloc(length + VARHDRSZ);
	SET_VARSIZE(result, length + VARHDRSZ);

	out = VARDATA(result);
	foreach_ptr(const Splice, splice, splicer->splices)
	{
		out = copy_span(out, (Span){copied, splice->range.start});
		out = copy_span(out, splice->replacement);
		copied = splice->range.end;
	}
	copy_span(out, (Span){copied, splicer->document.end});
	return result;
}
