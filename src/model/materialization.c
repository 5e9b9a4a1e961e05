/*
 * materialization.c
 *		The entries under "fields" in a materialization's bindings, and its policies.
 */
#include "postgres.h"

#include "model/materialization.h"

/* A binding with more entries than this gets hash tables to find them by. */
#define MAX_ENTRIES_TO_SCAN 16

typedef struct Entries
{
	List *all;
	bool knows_policy;
	Span policy;
	NameMap *by_field[ENTRY_KINDS];
} Entries;

static const char *const entry_kind_names[] = {
	[ENTRY_REQUIRE] = "require", [ENTRY_EXCLUDE] = "exclude", [ENTRY_GROUP_BY] = "groupBy"};

static const char *const policy_names[] = {[POLICY_BACKFILL] = "backfill",
										   [POLICY_ABORT] = "abort",
										   [POLICY_DISABLE_BINDING] = "disableBinding",
										   [POLICY_DISABLE_TASK] = "disableTask"};

const char *
entry_kind_name(EntryKind kind)
{
	return entry_kind_names[kind];
}

/* An entry that flowrules remembers.  Its name and config are JSON. */
Entry
entry_recall(const char *kind, const char *name, const char *config)
{
	Entry entry = {.name = span_of_cstring(name), .config = span_of_cstring(config)};

	entry.kind =
		strcmp(kind, entry_kind_name(ENTRY_REQUIRE)) == 0 ? ENTRY_REQUIRE : ENTRY_EXCLUDE;
	entry.field = span_string(entry.name);
	return entry;
}

/* A name for an entry's place in one model, whatever its config. */
char *
entry_key(const Binding *binding, const Entry *entry)
{
	return psprintf("%d %d %s", binding->index, (int) entry->kind, entry->field);
}

/* The exclusion of a required field, or the other way round; only to look it up. */
Entry
entry_opposite(const Entry *entry)
{
	return (Entry){.kind = entry->kind == ENTRY_REQUIRE ? ENTRY_EXCLUDE : ENTRY_REQUIRE,
				   .field = entry->field};
}

/* Is a field of this status present, as far as the entry is concerned? */
bool
entry_is_satisfied(const Entry *entry, FieldStatus status)
{
	return entry->kind == ENTRY_REQUIRE ? status == FIELD_USABLE : status != FIELD_ABSENT;
}

/* The object or array that holds a binding's entries of one kind; perhaps absent. */
Span
binding_entry_list(const Binding *binding, EntryKind kind)
{
	Span list = span_member(binding->fields, entry_kind_name(kind));

	/* "include" is the older spelling. */
	if (list.start == NULL && kind == ENTRY_REQUIRE)
		return span_member(binding->fields, "include");
	return list;
}

static Entry *
find_entry(const Entries *entries, EntryKind kind, const char *field)
{
	ListCell *cell;

	if (entries->by_field[kind] != NULL)
		return name_map_get(entries->by_field[kind], field);

	foreach(cell, entries->all)
	{
		Entry *entry = lfirst(cell);

		if (entry->kind == kind && strcmp(entry->field, field) == 0)
			return entry;
	}
	return NULL;
}

/* Adds an entry, or replaces the one that it duplicates. */
static void
add_entry(Entries *entries, Entry read)
{
	Entry *entry = find_entry(entries, read.kind, read.field);
	int first_unindexed = list_length(entries->all);

	if (entry != NULL)
	{
		*entry = read;
		return;
	}

	entry = palloc(sizeof(Entry));
	*entry = read;
	entries->all = lappend(entries->all, entry);
	if (list_length(entries->all) <= MAX_ENTRIES_TO_SCAN)
		return;

	if (entries->by_field[0] == NULL)
	{
		for (int kind = 0; kind < ENTRY_KINDS; kind++)
			entries->by_field[kind] = name_map_create();
		first_unindexed = 0;
	}
	for (int i = first_unindexed; i < list_length(entries->all); i++)
	{
		entry = list_nth(entries->all, i);
		name_map_put(entries->by_field[entry->kind], entry->field, entry);
	}
}

static Entries *
entries_of(Binding *binding)
{
	if (binding->entries != NULL)
		return binding->entries;

	binding->entries = palloc0(sizeof(Entries));
	for (EntryKind kind = 0; kind < ENTRY_KINDS; kind++)
	{
		foreach_item(item, binding_entry_list(binding, kind))
		{
			Span name = kind == ENTRY_REQUIRE ? item.key : item.value;
			Span config = kind == ENTRY_REQUIRE ? item.value : NO_SPAN;

			if (span_kind(name) == SPAN_STRING)
				add_entry(binding->entries, (Entry){kind, span_string(name), name, config});
		}
	}
	return binding->entries;
}

/* Each entry once, by kind and then in the model's order. */
List *
binding_entries(Binding *binding)
{
	return entries_of(binding)->all;
}

/* NULL if there is no such entry, or no binding. */
Entry *
binding_entry(Binding *binding, EntryKind kind, const char *field)
{
	return binding ? find_entry(entries_of(binding), kind, field) : NULL;
}

/* Does the binding exclude what this entry requires, or the other way round? */
bool
binding_contradicts(Binding *binding, const Entry *entry)
{
	return binding_entry(binding, entry_opposite(entry).kind, entry->field) != NULL;
}

Policy
binding_policy(const Task *task, Binding *binding)
{
	Entries *entries = entries_of(binding);
	Span chosen;

	/* Rules ask once for each entry, and the binding may be large. */
	if (!entries->knows_policy)
		entries->policy = span_member(binding->node, "onIncompatibleSchemaChange");
	entries->knows_policy = true;
	chosen = span_is_set(entries->policy) ? entries->policy : task->policy;

	for (Policy policy = 0; policy < POLICIES; policy++)
	{
		if (span_string_is(chosen, policy_names[policy]))
			return policy;
	}
	return POLICY_BACKFILL;
}

/* Adds the room that holds for all of a binding's entries would take.  False past the limit. */
bool
binding_fits_in_holds(Binding *binding, size_t *room)
{
	*room += list_length(binding_entries(binding)) *
			 (HOLD_OVERHEAD + span_length(binding->resource));
	return *room <= (size_t) MAX_HOLDS_MB * 1024 * 1024;
}

static void
check_entry_list(Task *task, const Binding *binding, const char *name, SpanKind expected)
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

/* Notes a problem with any binding's "fields".  Only a draft can have one. */
void
materialization_check_entries(Task *task)
{
	ListCell *cell;

	foreach(cell, task->bindings)
	{
		const Binding *binding = lfirst(cell);

		if (binding->fields.start != NULL && span_kind(binding->fields) != SPAN_OBJECT)
			task_note_problem(task, psprintf("/bindings/%d/fields", binding->index),
							  binding->fields, "an object");
		check_entry_list(task, binding, "require", SPAN_OBJECT);
		check_entry_list(task, binding, "include", SPAN_OBJECT);
		check_entry_list(task, binding, "exclude", SPAN_ARRAY);
		check_entry_list(task, binding, "groupBy", SPAN_ARRAY);

		if (task->problem == NULL && span_member(binding->fields, "require").start != NULL &&
			span_member(binding->fields, "include").start != NULL)
			task->problem = psprintf(
				"/bindings/%d/fields has both \"require\" and \"include\".", binding->index);
		if (task->problem != NULL)
			return;
	}
}
