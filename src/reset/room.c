/*
 * room.c
 *		The limit on what flowrules stores for one task.
 *
 * The record of a hold, a lift or an owed entry repeats its binding's resource, and two names.
 * So a spec of 1 MB, with a long resource and many entries, could otherwise fill gigabytes.
 */
#include "postgres.h"

#include "reset/decide.h"
#include "reset/room.h"

#define RECORD_OVERHEAD 256

/*
 * Could this step's resets open too many holds, which is about 100,000?  This reads no fields,
 * because it runs inside the commit of a collection that may be another tenant's.
 */
bool
reset_needs_too_much_room(const StepContext *context, const TaskModel *model)
{
	size_t room = 0;

	foreach_ptr(Binding, binding, model->bindings)
	{
		const Collection *collection =
			collection_if_known(context->collections, binding_collection(binding));
		size_t address = span_length(binding->resource) - span_length(binding->held);

		if (collection == NULL || !collection_forgets_fields(collection))
			continue;
		room += list_length(binding_entries(binding)) * (RECORD_OVERHEAD + address);
		if (room > MAX_RECORDS_BYTES)
			return true;
	}
	return false;
}

/* Has the entry a hold, or may this step make a record of it? */
static bool
takes_room(const TaskFacts *task, const EntryFacts *e)
{
	if (task->mode != MODE_ENFORCE && !e->is_managed)
		return false;
	return hold_is_open(e->hold) || e->field == FIELD_MISSING || e->found != IN_FIELDS;
}

static size_t
address_length(const Binding *binding)
{
	MemoryContext outer = scratch_begin();
	size_t length = strlen(binding_address(binding));

	scratch_end(outer);
	return length;
}

/* Would the entry's record be new, or longer than it is?  A parent has no hold to tell by. */
static bool
grows(const EntryFacts *e, size_t address)
{
	if (e->entry.kind == ENTRY_PARENT)
		return false;
	return !hold_is_open(e->hold) || address > span_length(e->hold->binding->resource);
}

/*
 * Would the step take the task's records past the limit, or further past it?  A task that several
 * resets have taken there can still be built, and get its entries back.
 */
bool
task_outgrows_room(const TaskFacts *task)
{
	size_t room = 0;
	bool is_growing = false;

	foreach_ptr(const BindingFacts, b, task->bindings)
	{
		size_t address = b->entries != NIL ? address_length(b->binding) : 0;
		size_t names = strlen(task->name) + strlen(binding_collection(b->binding));

		foreach_ptr(const EntryFacts, e, b->entries)
		{
			if (!takes_room(task, e))
				continue;
			room += address + names;
			if (grows(e, address))
				is_growing = true;
		}
		if (is_growing && room > MAX_RECORDS_BYTES)
			return true;
	}
	return false;
}
