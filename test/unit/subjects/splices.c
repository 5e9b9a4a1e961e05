/*
 * splices.c
 *		Any set of edits gives the items that were asked for, and changes nothing else.
 */
#include "postgres.h"

#include "json/json.h"

#include "../subject.h"

/* What the result should hold in one place. */
typedef struct Plan
{
	Span key;
	Span value; /* absent for a container that has edits, or has one that has */
	List *items;
	const Json *original; /* set if the container's own punctuation must not change */
} Plan;

typedef struct Editing
{
	Splicer *splicer;
	bool only_removes;
} Editing;

static Plan *
plan_of(Span key, Span value)
{
	Plan *plan = palloc0(sizeof(Plan));

	plan->key = key;
	plan->value = value;
	return plan;
}

static bool
maybe_insert(const Editing *editing, Plan *plan, const Json *container, Span before)
{
	bool is_object = container->kind == SPAN_OBJECT;
	bool inserted = false;

	for (; !editing->only_removes && one_in(6); inserted = true)
	{
		char *value = psprintf("[%d]", chance_below(100));

		splice_insert(editing->splicer, container->bytes, before,
					  span_of_cstring(is_object ? psprintf("\"new\":%s", value) : value));
		plan->items =
			lappend(plan->items, plan_of(span_of_cstring(is_object ? "\"new\"" : NULL),
										 span_of_cstring(value)));
	}
	return inserted;
}

static Plan *
edit(const Editing *editing, const Json *value)
{
	Plan *plan = plan_of(value->key ? value->key->bytes : NO_SPAN, value->bytes);
	bool is_rearranged = false;

	if (!editing->only_removes && one_in(10))
	{
		plan->value = span_of_cstring("\"replaced\"");
		splice_replace(editing->splicer, value->bytes, plan->value);
		return plan;
	}
	if ((value->kind != SPAN_OBJECT && value->kind != SPAN_ARRAY) || one_in(5))
		return plan;

	plan->value = NO_SPAN;
	foreach_json(item, value)
	{
		is_rearranged |= maybe_insert(editing, plan, value, item->bytes);
		if (one_in(4))
		{
			splice_remove(editing->splicer, value->bytes, item->bytes);
			is_rearranged = true;
		}
		else
			plan->items = lappend(plan->items, edit(editing, item));
	}
	is_rearranged |= maybe_insert(editing, plan, value, NO_SPAN);
	plan->original = is_rearranged ? NULL : value;
	return plan;
}

/* The bytes of a container between two of its items' values, or before or after them all. */
static Span
gap_before(const Json *container, int index)
{
	const Json *next = json_item(container, index);

	return (Span){index > 0 ? json_item(container, index - 1)->bytes.end
							: container->bytes.start,
				  next ? next->bytes.start : container->bytes.end};
}

static void
compare(const Plan *plan, const Json *result)
{
	EXPECT("a key keeps its bytes",
		   same_bytes(plan->key, result->key ? result->key->bytes : NO_SPAN));
	if (plan->value.start != NULL)
	{
		EXPECT("a value without edits keeps its bytes", same_bytes(plan->value, result->bytes));
		return;
	}

	EXPECT("a container has the items that were asked for",
		   list_length(plan->items) == json_count(result));
	for (int i = 0; i < json_count(result); i++)
		compare(list_nth(plan->items, i), json_item(result, i));
	for (int i = 0; plan->original != NULL && i <= json_count(result); i++)
		EXPECT("the space around an edited container keeps its bytes",
			   same_bytes(gap_before(plan->original, i), gap_before(result, i)));
}

void
check_splices(const text *input, Json *parsed)
{
	Editing editing = {splicer_begin(input), one_in(2)};
	Plan *plan = edit(&editing, parsed);
	text *result = splicer_finish(editing.splicer);
	Json *reread = subject_result(result);

	compare(plan, reread);
	EXPECT("the space around a document keeps its bytes",
		   same_outside(input, lappend(NIL, parsed), result, lappend(NIL, reread)));
}
