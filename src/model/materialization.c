/*
 * materialization.c
 *		The entries under "fields" in a materialization's bindings, and its policies.
 */
#include "postgres.h"

#include "model/model.h"

typedef struct Entries
{
	List *all;
	NameMap *by_field[BINDING_ENTRY_KINDS]; /* NULL while there is none of the kind */
} Entries;

static const char *const entry_kind_names[] = {[ENTRY_REQUIRE] = "require",
											   [ENTRY_EXCLUDE] = "exclude",
											   [ENTRY_GROUP_BY] = "groupBy",
											   [ENTRY_PROJECTION] = "projection"};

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

	while (entry.kind < ENTRY_PROJECTION && strcmp(kind, entry_kind_name(entry.kind)) != 0)
		entry.kind++;
	entry.field = span_string(entry.name);
	return entry;
}

/* The member or the element that the entry is in a model. */
char *
entry_text(const Entry *entry)
{
	if (entry->config.start == NULL)
		return span_to_cstring(entry->name);
	return psprintf("%s:%s", span_to_cstring(entry->name), span_to_cstring(entry->config));
}

static int
compare_fields(const ListCell *a, const ListCell *b)
{
	return strcmp(((const Entry *) lfirst(a))->field, ((const Entry *) lfirst(b))->field);
}

/*
 * A new array of exclusions in the order given, or a new object of other entries.  The agent
 * writes those in the order of their names.
 */
char *
write_entries(List *entries)
{
	bool is_array = ((Entry *) linitial(entries))->kind == ENTRY_EXCLUDE;
	StringInfoData list;

	if (!is_array)
		list_sort(entries, compare_fields);
	initStringInfo(&list);
	appendStringInfoChar(&list, is_array ? '[' : '{');
	foreach_ptr(const Entry, entry, entries)
		appendStringInfo(&list, "%s%s", list.len > 1 ? "," : "", entry_text(entry));
	appendStringInfoChar(&list, is_array ? ']' : '}');
	return list.data;
}

/* Inserts entries into an object that lacks them, where the agent would write them. */
void
insert_entries_by_name(Splicer *splicer, Span object, List *entries)
{
	SpanCursor next = span_cursor(object);
	bool more = span_next(&next);

	list_sort(entries, compare_fields);
	foreach_ptr(const Entry, entry, entries)
	{
		while (more && next.in_object && strcmp(span_string(next.key), entry->field) < 0)
			more = span_next(&next);
		splice_insert(splicer, object, more ? next.value : NO_SPAN,
					  span_of_cstring(entry_text(entry)));
	}
}

/* Is a field of this status present, as far as the entry is concerned? */
bool
entry_is_satisfied(const Entry *entry, FieldStatus status)
{
	if (entry->kind == ENTRY_REQUIRE || entry->kind == ENTRY_PROJECTION)
		return status == FIELD_USABLE;
	return status != FIELD_ABSENT;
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

/* Adds an entry, or replaces the one that it duplicates. */
static void
add_entry(Entries *entries, Entry read)
{
	NameMap **by_field = &entries->by_field[read.kind];
	Entry *entry;

	if (*by_field == NULL)
		*by_field = name_map_create();
	if ((entry = name_map_get(*by_field, read.field)) == NULL)
	{
		name_map_put(*by_field, read.field, entry = palloc(sizeof(Entry)));
		entries->all = lappend(entries->all, entry);
	}
	*entry = read;
}

static Entries *
entries_of(Binding *binding)
{
	if (binding->entries != NULL)
		return binding->entries;

	binding->entries = palloc0(sizeof(Entries));
	for (EntryKind kind = 0; kind < BINDING_ENTRY_KINDS; kind++)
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
	return binding ? name_map_get(entries_of(binding)->by_field[kind], field) : NULL;
}

/* The binding's exclusion of what this entry requires, or the other way round; or NULL. */
Entry *
binding_opposite(Binding *binding, const Entry *entry)
{
	return binding_entry(binding, entry->kind == ENTRY_REQUIRE ? ENTRY_EXCLUDE : ENTRY_REQUIRE,
						 entry->field);
}

const char *
policy_name(Policy policy)
{
	return policy_names[policy];
}

Policy
binding_policy(const TaskModel *task, const Binding *binding)
{
	Span own = span_member(binding->node, "onIncompatibleSchemaChange");

	for (Policy policy = 0; policy < POLICIES; policy++)
	{
		if (span_string_is(span_is_set(own) ? own : task->policy, policy_names[policy]))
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
			break;
	}
	return task;
}
