/*
 * revision.c
 *		Collecting changes to a materialization's model, and splicing them in.
 *
 * An entry goes where the agent would write it, and a list that becomes empty goes, as the agent
 * leaves it out.  So moving an entry of a stored model to "held" and back gives the same bytes.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "model/entries.h"
#include "model/held.h"
#include "model/revision.h"
#include "model/task.h"

/* The members that flowrules may add, and those that Flow writes after them. */
static const char *const binding_order[] = {
	"disable", "priority", "fields", "backfill", "onIncompatibleSchemaChange", NULL};
static const char *const fields_order[] = {"require", "exclude", "recommended", NULL};
static const char *const task_order[] = {"shards", "expectPubId", "delete", NULL};

/* A binding as it is to be. */
typedef struct RevisedBinding
{
	Binding *binding;
	List *entries; /* copies, each with its new place */
	NameMap *by_field[ENTRY_KINDS];
	const Binding *original; /* whose order the exclusions keep, or NULL */
	Span path;				 /* absent to leave it */
	uint32 backfill;
	bool disabled;
} RevisedBinding;

struct Revision
{
	TaskModel *task;
	RevisedBinding **bindings; /* by index; NULL for one that stays */
	bool disabled;
};

/* Starts collecting changes to a model.  Nothing is edited until revision_finish(). */
Revision *
revision_begin(TaskModel *task)
{
	return palloc_copy(Revision, .task = task,
					   .bindings =
						   palloc0(sizeof(RevisedBinding *) * list_length(task->bindings)),
					   .disabled = task->disabled);
}

/* Records where an entry is to be, in place of any earlier record of it. */
static void
put_entry(RevisedBinding *revised, const Entry *entry, EntryPlace place)
{
	NameMap **by_field = &revised->by_field[entry->kind];
	Entry *copy = name_map_get(*by_field, entry->field);

	if (copy == NULL)
	{
		copy = palloc(sizeof(Entry));
		if (*by_field == NULL)
			*by_field = name_map_create();
		name_map_put(*by_field, entry->field, copy);
		revised->entries = lappend(revised->entries, copy);
	}
	*copy = *entry;
	copy->place = place;
}

/* The record of a binding's changes.  On first use, it describes the binding as it is. */
static RevisedBinding *
revise(Revision *revision, Binding *binding)
{
	RevisedBinding **slot = &revision->bindings[binding->index];

	Assert(list_nth(revision->task->bindings, binding->index) == binding);
	if (*slot == NULL)
	{
		*slot = palloc_copy(RevisedBinding, .binding = binding, .backfill = binding->backfill,
							.disabled = binding->disabled);
		foreach_ptr(const Entry, entry, binding_entries(binding))
			put_entry(*slot, entry, entry->place);
	}
	return *slot;
}

/* Puts an entry in a place, whether or not the binding has it.  NOWHERE takes it out. */
void
revision_move(Revision *revision, Binding *binding, const Entry *entry, EntryPlace place)
{
	put_entry(revise(revision, binding), entry, place);
}

/* Writes the binding's "held" afresh, as any other change of the binding does too. */
void
revision_tidy(Revision *revision, Binding *binding)
{
	(void) revise(revision, binding);
}

/*
 * Has any exclusion that is added go where it stands in "original", another version of the
 * binding.  Call it after the moves.
 */
void
revision_order_like(Revision *revision, Binding *binding, const Binding *original)
{
	RevisedBinding *revised = revision->bindings[binding->index];

	if (revised != NULL)
		revised->original = original;
}

/* Sets the binding's resource._meta.path. */
void
revision_set_path(Revision *revision, Binding *binding, Span path)
{
	revise(revision, binding)->path = path;
}

/* Sets the binding's backfill counter. */
void
revision_set_counter(Revision *revision, Binding *binding, uint32 counter)
{
	revise(revision, binding)->backfill = counter;
}

void
revision_set_disabled(Revision *revision, Binding *binding, bool disabled)
{
	revise(revision, binding)->disabled = disabled;
}

void
revision_set_task_disabled(Revision *revision, bool disabled)
{
	revision->disabled = disabled;
}

/* The entry that is to be in the binding's "require" or "exclude" for a field, or NULL. */
static Entry *
listed_entry(const RevisedBinding *revised, EntryKind kind, const char *field)
{
	Entry *entry = name_map_get(revised->by_field[kind], field);

	if (entry != NULL && entry->place == IN_FIELDS)
		return entry;
	if (kind == ENTRY_EXCLUDE)
		return listed_entry(revised, ENTRY_PARENT, field);
	return NULL;
}

/* How one of those two lists changes. */
typedef struct ListChange
{
	Span list;	   /* perhaps absent */
	NameMap *kept; /* the Span of each item that stays, by field */
	List *removed; /* the Span of each other one */
	List *added;   /* entries */
	bool keeps_any;
} ListChange;

/* Works out how the binding's "require" or "exclude" differs from what it is to be. */
static ListChange
compare_list(const RevisedBinding *revised, EntryKind kind)
{
	ListChange change = {.list = binding_entry_list(revised->binding, kind),
						 .kept = name_map_create()};

	foreach_item(item, change.list)
	{
		const char *field = span_string(kind == ENTRY_REQUIRE ? item.key : item.value);
		Span *value = palloc_copy(Span, item.value.start, item.value.end);

		if (field != NULL && listed_entry(revised, kind, field) == NULL)
		{
			change.removed = lappend(change.removed, value);
			continue;
		}
		change.keeps_any = true;
		if (field != NULL)
			name_map_put(change.kept, field, value);
	}

	foreach_ptr(Entry, entry, revised->entries)
	{
		if (listed_entry(revised, kind, entry->field) == entry &&
			name_map_get(change.kept, entry->field) == NULL)
			change.added = lappend(change.added, entry);
	}
	return change;
}

/*
 * Inserts added exclusions in their user's order: each goes before the next one of the original
 * binding that is still there.  Returns those that are left for the end of the list.
 */
static List *
insert_exclusions(Splicer *splicer, const RevisedBinding *revised, const ListChange *change)
{
	NameSet *inserted = name_set_create();
	List *waiting = NIL;
	Span original = NO_SPAN;

	if (revised->original != NULL)
		original = binding_entry_list(revised->original, ENTRY_EXCLUDE);

	foreach_item(item, original)
	{
		const char *field = span_string(item.value);
		Entry *entry = field ? listed_entry(revised, ENTRY_EXCLUDE, field) : NULL;
		const Span *next = entry ? name_map_get(change->kept, field) : NULL;

		if (next != NULL)
		{
			foreach_ptr(const Entry, earlier, waiting)
				splice_insert(splicer, change->list, *next, earlier->name);
			waiting = NIL;
		}
		else if (entry != NULL && name_set_add(inserted, field))
			waiting = lappend(waiting, entry);
	}

	foreach_ptr(Entry, entry, change->added)
	{
		if (!name_set_has(inserted, entry->field))
			waiting = lappend(waiting, entry);
	}
	return waiting;
}

/*
 * Edits the binding's "require" or "exclude", and returns NULL.  If the binding lacks that list
 * and needs it, returns its text instead, for the caller to add.
 */
static const char *
splice_list(Splicer *splicer, const RevisedBinding *revised, EntryKind kind)
{
	Span fields = revised->binding->fields;
	ListChange change = compare_list(revised, kind);
	bool becomes_empty = change.removed != NIL && change.added == NIL && !change.keeps_any;
	List *last = change.added;

	/* An empty "include" stays, since nothing else would remember that older spelling. */
	if (becomes_empty && span_member(fields, entry_kind_name(kind)).start != NULL)
	{
		splice_remove_member(splicer, fields, entry_kind_name(kind));
		return NULL;
	}

	foreach_ptr(const Span, item, change.removed)
		splice_remove(splicer, change.list, *item);
	if (change.added == NIL)
		return NULL;

	if (kind == ENTRY_EXCLUDE)
		last = insert_exclusions(splicer, revised, &change);
	if (span_kind(change.list) != (kind == ENTRY_REQUIRE ? SPAN_OBJECT : SPAN_ARRAY))
		return write_entries(last);

	if (kind == ENTRY_REQUIRE)
		insert_entries_by_name(splicer, change.list, last);
	else
	{
		foreach_ptr(const Entry, entry, last)
			splice_insert(splicer, change.list, NO_SPAN, entry->name);
	}
	return NULL;
}

/* Edits "require" and "exclude", and adds "fields" itself if the binding needs it. */
static void
splice_fields(Splicer *splicer, const RevisedBinding *revised)
{
	const Binding *binding = revised->binding;
	const char *require = splice_list(splicer, revised, ENTRY_REQUIRE);
	const char *exclude = splice_list(splicer, revised, ENTRY_EXCLUDE);
	StringInfoData fields;

	if (require == NULL && exclude == NULL)
		return;

	if (span_kind(binding->fields) == SPAN_OBJECT)
	{
		if (require != NULL)
			set_member_in_order(splicer, binding->fields, "require", require, fields_order);
		if (exclude != NULL)
			set_member_in_order(splicer, binding->fields, "exclude", exclude, fields_order);
		return;
	}

	/* "fields" must have "recommended", and a binding without "fields" has it on. */
	initStringInfo(&fields);
	appendStringInfoChar(&fields, '{');
	if (require != NULL)
		appendStringInfo(&fields, "\"require\":%s,", require);
	if (exclude != NULL)
		appendStringInfo(&fields, "\"exclude\":%s,", exclude);
	appendStringInfoString(&fields, "\"recommended\":true}");
	set_member_in_order(splicer, binding->node, "fields", fields.data, binding_order);
}

/*
 * Sets a member of a binding, or removes it if the value is NULL.  Flow leaves out false and
 * zero.
 */
static void
splice_optional(Splicer *splicer, const Binding *binding, const char *name, const char *value)
{
	if (value == NULL)
		splice_remove_member(splicer, binding->node, name);
	else
		set_member_in_order(splicer, binding->node, name, value, binding_order);
}

/* Turns all the changes of one binding into edits of its text. */
static void
splice_binding(Splicer *splicer, const RevisedBinding *revised)
{
	const Binding *binding = revised->binding;

	splice_meta(splicer, binding, held_text(revised->entries), revised->path);
	if (revised->disabled != binding->disabled)
		splice_optional(splicer, binding, "disable", revised->disabled ? "true" : NULL);
	splice_fields(splicer, revised);
	if (revised->backfill != binding->backfill)
		splice_optional(splicer, binding, "backfill",
						revised->backfill ? psprintf("%u", revised->backfill) : NULL);
}

/* Sets shards.disable.  A new member goes first, where Flow writes it. */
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

/* Removes shards.disable, and "shards" too if that leaves it empty, as Flow does. */
static void
splice_enable_task(Splicer *splicer, const TaskModel *task)
{
	if (canonical_equal(task->shards, span_of_cstring("{\"disable\":true}")))
		splice_remove_member(splicer, task->root, "shards");
	else
		splice_remove_member(splicer, task->shards, "disable");
}

/* Applies all the changes, and returns the new model. */
text *
revision_finish(Revision *revision)
{
	const TaskModel *task = revision->task;
	Splicer *splicer = splicer_begin(task->spec);

	for (int i = 0; i < list_length(task->bindings); i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (revision->bindings[i] != NULL)
			splice_binding(splicer, revision->bindings[i]);
	}
	if (revision->disabled && !task->disabled)
		splice_disable_task(splicer, task);
	else if (!revision->disabled && task->disabled)
		splice_enable_task(splicer, task);
	return splicer_finish(splicer);
}
