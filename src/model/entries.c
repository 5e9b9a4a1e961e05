/*
 * entries.c
 *		The entries of a materialization's binding, under "fields" and under _meta.held.
 *
 * "held" is read as if its entries stood in "fields".  If a field is named in both, "fields"
 * wins: its settings replace the held ones, and the opposite entry ends a held one.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "model/entries.h"
#include "model/task.h"

typedef struct Entries
{
	List *all;
	NameMap *by_field[ENTRY_KINDS]; /* NULL while there is none of the kind */
} Entries;

static const char *const entry_kind_names[] = {[ENTRY_REQUIRE] = "require",
											   [ENTRY_EXCLUDE] = "exclude",
											   [ENTRY_PARENT] = "parents",
											   [ENTRY_GROUP_BY] = "groupBy",
											   [ENTRY_PROJECTION] = "projection"};

const char *
entry_kind_name(EntryKind kind)
{
	return entry_kind_names[kind];
}

/* An entry that flowrules remembers.  Its name and config are JSON. */
Entry
entry_recall(const char *kind, const char *name, const char *config)
{
	Span spelling = span_of_cstring(name);

	return (Entry){.kind = index_of_name(kind, entry_kind_names, lengthof(entry_kind_names)),
				   .field = span_string(spelling),
				   .name = spelling,
				   .config = span_of_cstring(config)};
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
	bool is_array = ((Entry *) linitial(entries))->config.start == NULL;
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
entry_is_satisfied(const Entry *entry, ProjectionStatus status)
{
	if (entry->kind == ENTRY_REQUIRE || entry->kind == ENTRY_PROJECTION)
		return status == PROJECTION_USABLE;
	return status != PROJECTION_ABSENT;
}

/* The object or array under "fields" that has a binding's entries of one kind; perhaps absent. */
Span
binding_entry_list(const Binding *binding, EntryKind kind)
{
	Span list = span_member(binding->fields, entry_kind_name(kind));

	/* "include" is the older spelling. */
	if (list.start == NULL && kind == ENTRY_REQUIRE)
		return span_member(binding->fields, "include");
	return list;
}

/* The entries of a list, as they are written.  What is no name is passed over. */
static List *
read_list(Span list, EntryKind kind, EntryPlace place)
{
	List *entries = NIL;

	foreach_item(item, list)
	{
		Span name = kind == ENTRY_REQUIRE ? item.key : item.value;
		Span config = kind == ENTRY_REQUIRE ? item.value : NO_SPAN;

		CHECK_FOR_INTERRUPTS();
		if (span_kind(name) == SPAN_STRING)
			entries = lappend(entries,
							  palloc_copy(Entry, kind, span_string(name), name, config, place));
	}
	return entries;
}

static List *
read_fields(const Binding *binding, EntryKind kind)
{
	return read_list(binding_entry_list(binding, kind), kind, IN_FIELDS);
}

static List *
read_held(const Binding *binding, EntryKind kind)
{
	return read_list(span_member(binding->held, entry_kind_name(kind)), kind, IN_HELD);
}

/* Of two entries for one field in a list, the later counts. */
static void
add_entry(Entries *entries, Entry *entry)
{
	NameMap **by_field = &entries->by_field[entry->kind];
	Entry *earlier = name_map_get(*by_field, entry->field);

	if (earlier != NULL)
	{
		*earlier = *entry;
		return;
	}
	if (*by_field == NULL)
		*by_field = name_map_create();
	name_map_put(*by_field, entry->field, entry);
	entries->all = lappend(entries->all, entry);
}

static bool
is_in_fields(const Entries *entries, EntryKind kind, const char *field)
{
	const Entry *entry = name_map_get(entries->by_field[kind], field);

	return entry != NULL && entry->place == IN_FIELDS;
}

static Entries *
read_entries(const Binding *binding)
{
	Entries *entries = palloc0(sizeof(Entries));
	List *held =
		list_concat(read_held(binding, ENTRY_REQUIRE), read_held(binding, ENTRY_EXCLUDE));

	foreach_ptr(Entry, entry, read_fields(binding, ENTRY_REQUIRE))
		add_entry(entries, entry);
	foreach_ptr(Entry, entry, read_held(binding, ENTRY_PARENT))
		add_entry(entries, entry);
	foreach_ptr(Entry, entry, read_fields(binding, ENTRY_EXCLUDE))
	{
		Entry *parent = name_map_get(entries->by_field[ENTRY_PARENT], entry->field);

		if (parent != NULL)
			parent->place = IN_FIELDS;
		else
			add_entry(entries, entry);
	}
	foreach_ptr(Entry, entry, held)
	{
		if (!is_in_fields(entries, ENTRY_REQUIRE, entry->field) &&
			!is_in_fields(entries, ENTRY_EXCLUDE, entry->field))
			add_entry(entries, entry);
	}
	foreach_ptr(Entry, entry, read_fields(binding, ENTRY_GROUP_BY))
		add_entry(entries, entry);
	return entries;
}

static Entries *
entries_of(Binding *binding)
{
	if (binding->entries == NULL)
		binding->entries = read_entries(binding);
	return binding->entries;
}

/* Each entry once, wherever it is.  The binding may be NULL. */
List *
binding_entries(Binding *binding)
{
	return binding ? entries_of(binding)->all : NIL;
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
