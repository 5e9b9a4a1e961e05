/*
 * materialization.c
 *		A materialization's policies, and checking and comparing whole models.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "model/entries.h"
#include "model/held.h"
#include "model/materialization.h"
#include "model/task.h"

static const char *const policy_names[] = {[POLICY_BACKFILL] = "backfill",
										   [POLICY_ABORT] = "abort",
										   [POLICY_DISABLE_BINDING] = "disableBinding",
										   [POLICY_DISABLE_TASK] = "disableTask"};

/* The policy as a model spells it. */
const char *
policy_name(Policy policy)
{
	return policy_names[policy];
}

/* The binding's own policy, or else its task's, or else Flow's default, which is to backfill. */
Policy
binding_policy(const TaskModel *task, const Binding *binding)
{
	Span own = span_member(binding->node, "onIncompatibleSchemaChange");
	Span name = span_is_set(own) ? own : task->policy;

	for (Policy policy = 0; policy < POLICIES; policy++)
	{
		if (span_string_is(name, policy_names[policy]))
			return policy;
	}
	return POLICY_BACKFILL;
}

/* How many levels down the agent selects fields that are not required. */
int
binding_depth(const Binding *binding)
{
	Span recommended = span_member(binding->fields, "recommended");

	if (recommended.start == NULL || span_is_true(recommended))
		return PG_INT32_MAX;
	return (int) Min(counter_of(recommended), (uint32) PG_INT32_MAX);
}

/* Notes a problem if a list under "fields" is of the wrong kind, or an array has a non-string. */
static void
check_entry_list(TaskModel *task, const Binding *binding, const char *name, SpanKind expected)
{
	Span list = span_member(binding->fields, name);
	int index = 0;

	if (list.start != NULL && span_kind(list) != expected)
		task_note_problem(task, psprintf("/bindings/%d/fields/%s", binding->index, name), list,
						  span_kind_name(expected));
	else if (expected == SPAN_ARRAY)
	{
		foreach_item(item, list)
		{
			if (span_kind(item.value) != SPAN_STRING && task->problem == NULL)
				task_note_problem(
					task, psprintf("/bindings/%d/fields/%s/%d", binding->index, name, index),
					item.value, "a string");
			index++;
		}
	}
}

/* Like task_read(), but also notes a problem with "fields", which only a draft can have. */
TaskModel *
materialization_read_drafted(const text *spec)
{
	TaskModel *task = task_read(TASK_MATERIALIZATION, spec);

	foreach_ptr(const Binding, binding, task->bindings)
	{
		bool has_both_spellings = span_member(binding->fields, "require").start != NULL &&
								  span_member(binding->fields, "include").start != NULL;

		if (binding->fields.start != NULL && span_kind(binding->fields) != SPAN_OBJECT)
			task_note_problem(task, psprintf("/bindings/%d/fields", binding->index),
							  binding->fields, "an object");
		check_entry_list(task, binding, "require", SPAN_OBJECT);
		check_entry_list(task, binding, "include", SPAN_OBJECT);
		check_entry_list(task, binding, "exclude", SPAN_ARRAY);
		check_entry_list(task, binding, "groupBy", SPAN_ARRAY);

		if (task->problem == NULL && has_both_spellings)
			task->problem = psprintf(
				"/bindings/%d/fields has both \"require\" and \"include\".", binding->index);
		if (task->problem != NULL)
			break;
	}
	return task;
}

/* Does "b" have each entry of "a", with the same settings, in whichever place? */
static bool
has_entries_of(Binding *b, Binding *a)
{
	foreach_ptr(const Entry, entry, binding_entries(a))
	{
		const Entry *other = binding_entry(b, entry->kind, entry->field);

		if (entry->kind == ENTRY_PARENT)
			continue;
		if (other == NULL || !span_same_bytes(entry->config, other->config))
			return false;
	}
	return true;
}

/* A model without its entries, and without the members that mean the same as their absence. */
static Span
without_entries(const TaskModel *task)
{
	Splicer *splicer = splicer_begin(task->spec);

	foreach_ptr(const Binding, binding, task->bindings)
	{
		splice_meta(splicer, binding, NULL, NO_SPAN);
		splice_remove_member(splicer, binding->fields, "require");
		splice_remove_member(splicer, binding->fields, "include");
		splice_remove_member(splicer, binding->fields, "exclude");
		if (span_is_empty(span_member(binding->fields, "groupBy")))
			splice_remove_member(splicer, binding->fields, "groupBy");
		if (binding->backfill == 0)
			splice_remove_member(splicer, binding->node, "backfill");
	}
	return span_of_text(splicer_finish(splicer));
}

/*
 * Do two models mean the same?  They may differ in where their entries are, and in ways that the
 * agent's own rewriting erases.  In an endpoint's config even the order of keys matters.
 */
bool
materializations_agree(const TaskModel *a, const TaskModel *b)
{
	if (span_same_bytes(a->root, b->root))
		return true;
	if (list_length(a->bindings) != list_length(b->bindings))
		return false;
	if (!span_same_bytes(task_config(a), task_config(b)))
		return false;

	foreach_ptr(Binding, binding, a->bindings)
	{
		Binding *other = list_nth(b->bindings, binding->index);

		CHECK_FOR_INTERRUPTS();
		if (span_same_bytes(binding->node, other->node))
			continue;
		if (binding->backfill != other->backfill)
			return false;
		if (!has_entries_of(binding, other) || !has_entries_of(other, binding))
			return false;
	}
	return canonical_equal(without_entries(a), without_entries(b));
}
