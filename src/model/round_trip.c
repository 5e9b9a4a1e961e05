/*
 * round_trip.c
 *		Telling whether a build and an amendment have left a materialization as it was.
 */
#include "postgres.h"

#include "json/json.h"
#include "model/revision.h"

/* A model without the members that mean the same as their absence. */
static Span
without_defaults(const Task *task)
{
	static const char *const lists[] = {"require", "include", "exclude", "groupBy"};
	Splicer *splicer = splicer_begin(task->spec);
	ListCell *cell;

	foreach(cell, task->bindings)
	{
		const Binding *binding = lfirst(cell);

		for (size_t i = 0; i < lengthof(lists); i++)
		{
			Span list = span_member(binding->fields, lists[i]);

			if (list.start != NULL && span_is_empty(list))
				splice_remove_member(splicer, binding->fields, lists[i]);
		}
		if (binding->backfill == 0)
			splice_remove_member(splicer, binding->node, "backfill");
	}
	return span_of_text(splicer_finish(splicer, NULL));
}

static bool
same_configs(Binding *a, Binding *b)
{
	ListCell *cell;

	foreach(cell, binding_entries(a))
	{
		const Entry *entry = lfirst(cell);
		const Entry *other = binding_entry(b, entry->kind, entry->field);

		if (other == NULL || !span_same_bytes(entry->config, other->config))
			return false;
	}
	return true;
}

/* In what goes to the connector, even the order of keys can matter. */
static bool
same_raw_parts(const Task *a, const Task *b)
{
	ListCell *left;
	ListCell *right;

	if (!span_same_bytes(task_config(a), task_config(b)))
		return false;
	forboth(left, a->bindings, right, b->bindings)
	{
		if (!span_same_bytes(((Binding *) lfirst(left))->resource,
							 ((Binding *) lfirst(right))->resource) ||
			!same_configs(lfirst(left), lfirst(right)))
			return false;
	}
	return true;
}

/* Do two models differ only in ways that the agent's own rewriting of a model erases? */
bool
revision_changes_nothing(const text *before, const text *after)
{
	Task *a;
	Task *b;

	if (span_same_bytes(span_of_text(before), span_of_text(after)))
		return true;
	a = task_read(TASK_MATERIALIZATION, before);
	b = task_read(TASK_MATERIALIZATION, after);
	return canonical_equal(without_defaults(a), without_defaults(b)) && same_raw_parts(a, b);
}
