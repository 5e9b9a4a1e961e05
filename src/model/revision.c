/*
 * revision.c
 *		Collecting changes to a materialization's model, and splicing them in.
 *
 * An entry goes back where the agent would have written it, and a list that a lift empties is
 * left in place, which the agent accepts.  So lifting an entry from a stored model and putting
 * it back gives the same bytes.
 */
#include "postgres.h"

#include "model/model.h"

/* The members that flowrules may add, and those that Flow writes after them. */
static const char *const binding_order[] = {
	"disable", "priority", "fields", "backfill", "onIncompatibleSchemaChange", NULL};
static const char *const fields_order[] = {"require", "exclude", "recommended", NULL};
static const char *const task_order[] = {"shards", "expectPubId", "delete", NULL};

Revision *
revision_begin(TaskModel *task)
{
	return palloc_copy(Revision, .task = task,
					   .changes =
						   palloc0(sizeof(BindingChange *) * list_length(task->bindings)));
}

BindingChange *
revision_of(Revision *revision, Binding *binding)
{
	Assert(list_nth(revision->task->bindings, binding->index) == binding);
	if (revision->changes[binding->index] == NULL)
		revision->changes[binding->index] = palloc_copy(BindingChange, .binding = binding);
	return revision->changes[binding->index];
}

/* Takes an entry out, with any duplicates of it. */
void
revision_lift(Revision *revision, Binding *binding, const Entry *entry)
{
	BindingChange *change = revision_of(revision, binding);

	Assert(entry->kind == ENTRY_REQUIRE || entry->kind == ENTRY_EXCLUDE);
	if (change->lifted[entry->kind] == NULL)
		change->lifted[entry->kind] = name_map_create();
	name_map_put(change->lifted[entry->kind], entry->field, (void *) entry);
}

/*
 * Adds an entry that the binding lacks, once.  An exclusion takes the place that it has in the
 * original binding, if one is given.
 */
void
revision_restore(Revision *revision, Binding *binding, const Entry *entry, Binding *original)
{
	BindingChange *change = revision_of(revision, binding);

	Assert(entry->kind == ENTRY_REQUIRE || entry->kind == ENTRY_EXCLUDE);
	Assert(binding_entry(binding, entry->kind, entry->field) == NULL);
	change->restored[entry->kind] = lappend(change->restored[entry->kind], (void *) entry);
	if (original != NULL)
		change->original = original;
}

/* The bindings that are to change, in the model's order. */
List *
revision_bindings(const Revision *revision)
{
	List *bindings = NIL;

	foreach_ptr(Binding, binding, revision->task->bindings)
	{
		if (revision->changes[binding->index] != NULL)
			bindings = lappend(bindings, binding);
	}
	return bindings;
}

/*
 * Exclusions keep the user's order: each goes before the next one that the binding still has.
 * Returns those that go last.
 */
static List *
insert_exclusions(Splicer *splicer, const BindingChange *change, Span list)
{
	NameMap *restored = name_map_create();
	List *waiting = NIL;

	foreach_ptr(Entry, entry, change->restored[ENTRY_EXCLUDE])
		name_map_put(restored, entry->field, entry);

	foreach_ptr(Entry, entry, change->original ? binding_entries(change->original) : NIL)
	{
		const Entry *next = binding_entry(change->binding, ENTRY_EXCLUDE, entry->field);

		if (entry->kind != ENTRY_EXCLUDE)
			continue;
		if (name_map_get(restored, entry->field) != NULL)
			waiting = lappend(waiting, entry);
		else if (next != NULL)
		{
			foreach_ptr(const Entry, earlier, waiting)
				splice_insert(splicer, list, next->name, earlier->name);
			waiting = NIL;
		}
	}

	foreach_ptr(Entry, entry, change->restored[ENTRY_EXCLUDE])
	{
		if (binding_entry(change->original, ENTRY_EXCLUDE, entry->field) == NULL)
			waiting = lappend(waiting, entry);
	}
	return waiting;
}

static void
splice_restored(Splicer *splicer, const BindingChange *change)
{
	const Binding *binding = change->binding;
	const char *members = "";

	for (EntryKind kind = ENTRY_REQUIRE; kind <= ENTRY_EXCLUDE; kind++)
	{
		List *entries = change->restored[kind];
		Span list;

		if (entries == NIL)
			continue;
		list = binding_entry_list(binding, kind);
		if (kind == ENTRY_EXCLUDE)
			entries = insert_exclusions(splicer, change, list);

		if (list.start != NULL && kind == ENTRY_REQUIRE)
			insert_entries_by_name(splicer, list, entries);
		else if (list.start != NULL)
		{
			foreach_ptr(const Entry, entry, entries)
				splice_insert(splicer, list, NO_SPAN, entry->name);
		}
		else if (span_kind(binding->fields) == SPAN_OBJECT)
			set_member_in_order(splicer, binding->fields, entry_kind_name(kind),
								write_entries(entries), fields_order);
		else
			members = psprintf("%s\"%s\":%s,", members, entry_kind_name(kind),
							   write_entries(entries));
	}

	/* "fields" must have "recommended", and a binding without "fields" has it on. */
	if (*members != '\0')
		set_member_in_order(splicer, binding->node, "fields",
							psprintf("{%s\"recommended\":true}", members), binding_order);
}

static void
splice_lifted(Splicer *splicer, const BindingChange *change, EntryKind kind)
{
	Span list = change->lifted[kind] ? binding_entry_list(change->binding, kind) : NO_SPAN;

	foreach_item(item, list)
	{
		const char *field = span_string(kind == ENTRY_REQUIRE ? item.key : item.value);

		if (field != NULL && name_map_get(change->lifted[kind], field) != NULL)
			splice_remove(splicer, list, item.value);
	}
}

/* Flow keeps nothing else under _meta. */
static void
splice_path(Splicer *splicer, Span resource, Span path)
{
	if (path.start == NULL)
		splice_remove_member(splicer, resource, "_meta");
	else
		splice_set_member(splicer, resource, "_meta",
						  psprintf("{\"path\":%s}", span_to_cstring(path)));
}

static void
splice_change(Splicer *splicer, const BindingChange *change)
{
	Span node = change->binding->node;

	if (change->path != NULL)
		splice_path(splicer, change->binding->resource, *change->path);
	if (change->disable)
		set_member_in_order(splicer, node, "disable", "true", binding_order);
	splice_lifted(splicer, change, ENTRY_REQUIRE);
	splice_lifted(splicer, change, ENTRY_EXCLUDE);
	splice_restored(splicer, change);
	if (change->backfill != NULL && *change->backfill == 0)
		splice_remove_member(splicer, node, "backfill");
	else if (change->backfill != NULL)
		set_member_in_order(splicer, node, "backfill", psprintf("%u", *change->backfill),
							binding_order);
}

/* Flow writes "disable" first. */
static void
splice_disable_task(Splicer *splicer, const TaskModel *task)
{
	SpanCursor first = span_cursor(task->shards);

	if (span_kind(task->shards) != SPAN_OBJECT)
		set_member_in_order(splicer, task->root, "shards", "{\"disable\":true}", task_order);
	else if (span_member(task->shards, "disable").start != NULL || !span_next(&first))
		splice_set_member(splicer, task->shards, "disable", "true");
	else
		splice_insert(splicer, task->shards, first.value, span_of_cstring("\"disable\":true"));
}

/* The revised model. */
text *
revision_finish(Revision *revision)
{
	Splicer *splicer = splicer_begin(revision->task->spec);

	foreach_ptr(const Binding, binding, revision_bindings(revision))
		splice_change(splicer, revision->changes[binding->index]);
	if (revision->disable_task)
		splice_disable_task(splicer, revision->task);
	return splicer_finish(splicer);
}

/* A model without the members that mean the same as their absence, or without any entries. */
static Span
essence_of(const TaskModel *task, bool with_entries)
{
	static const char *const lists[] = {"groupBy", "require", "include", "exclude"};
	Splicer *splicer = splicer_begin(task->spec);

	foreach_ptr(const Binding, binding, task->bindings)
	{
		for (size_t i = 0; i < lengthof(lists); i++)
		{
			Span list = span_member(binding->fields, lists[i]);

			if (list.start != NULL && (span_is_empty(list) || (!with_entries && i > 0)))
				splice_remove_member(splicer, binding->fields, lists[i]);
		}
		if (binding->backfill == 0)
			splice_remove_member(splicer, binding->node, "backfill");
	}
	return span_of_text(splicer_finish(splicer));
}

static bool
same_configs(Binding *a, Binding *b)
{
	foreach_ptr(const Entry, entry, binding_entries(a))
	{
		const Entry *other = binding_entry(b, entry->kind, entry->field);

		if (other != NULL && !span_same_bytes(entry->config, other->config))
			return false;
	}
	return true;
}

/*
 * Do two models differ only in ways that the agent's own rewriting of a model erases, and
 * perhaps in which entries they have?  In what goes to the connector, even the order of keys
 * can matter.
 */
bool
materializations_agree(const TaskModel *a, const TaskModel *b, bool entries_too)
{
	if (span_same_bytes(a->root, b->root))
		return true;
	if (list_length(a->bindings) != list_length(b->bindings) ||
		!span_same_bytes(task_config(a), task_config(b)))
		return false;

	foreach_ptr(Binding, binding, a->bindings)
	{
		Binding *other = list_nth(b->bindings, binding->index);

		if (binding->backfill != other->backfill ||
			!span_same_bytes(binding->resource, other->resource) ||
			(!span_same_bytes(binding->fields, other->fields) && !same_configs(binding, other)))
			return false;
	}
	return canonical_equal(essence_of(a, entries_too), essence_of(b, entries_too));
}
