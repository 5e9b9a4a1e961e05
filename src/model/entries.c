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
	NameSet *overruled; /* fields of held requirements that an exclusion ends; or NULL */
} Entries;

static const char *const entry_kind_names[] = {[ENTRY_REQUIRE] = "require",
											   [ENTRY_EXCLUDE] = "exclude",
											   [ENTRY_PARENT] = "parents",
											   [ENTRY_GROUP_BY] = "groupBy",
											   [ENTRY_PROJECTION] = "projection"};

/* What the kind is called in a model, and in the tables of flowrules. */
const char *
entry_kind_name(EntryKind kind)
{
	return entry_kind_names[kind];
}

/* Makes an entry from the columns of a table of flowrules.  The name and the config are JSON. */
Entry
entry_recall(const char *kind, const char *name, const char *config)
{
	Span spelling = span_of_cstring(name);

	return (Entry){.kind = index_of_name(kind, entry_kind_names, lengthof(entry_kind_names)),
				   .field = span_string(spelling),
				   .name = spelling,
				   .config = span_of_cstring(config)};
}

/* The entry as it is written in a model: "total":{} with a config, or "tax_id" without. */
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
 * The JSON for a list of entries of one kind, which must not be empty.  Exclusions make an
 * array in the order given.  Other entries make an object in the order of their names, as the
 * agent writes it, and the list is sorted for that.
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

/* Is the cursor at a member whose name comes before the entry's? */
static bool
sorts_before(const SpanCursor *member, const Entry *entry)
{
	return member->in_object && strcmp(span_string(member->key), entry->field) < 0;
}

/* Inserts entries into an object that lacks them, where the agent would write them. */
void
insert_entries_by_name(Splicer *splicer, Span object, List *entries)
{
	SpanCursor next = span_cursor(object);
	bool has_member = span_next(&next);

	list_sort(entries, compare_fields);
	foreach_ptr(const Entry, entry, entries)
	{
		while (has_member && sorts_before(&next, entry))
			has_member = span_next(&next);
		splice_insert(splicer, object, has_member ? next.value : NO_SPAN,
					  span_of_cstring(entry_text(entry)));
	}
}

/*
 * Does a field of this status count as present for the entry?  An exclusion needs only the name
 * to exist, but a requirement or a projection needs a field that can have a value.
 */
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

/* An Entry for each item of a list, in order.  An item that is not a name is passed over. */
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

/* The entries of one kind under the binding's "fields". */
static List *
read_fields(const Binding *binding, EntryKind kind)
{
	return read_list(binding_entry_list(binding, kind), kind, IN_FIELDS);
}

/* The entries of one kind under the binding's _meta.held. */
static List *
read_held(const Binding *binding, EntryKind kind)
{
	return read_list(span_member(binding->held, entry_kind_name(kind)), kind, IN_HELD);
}

/* Adds an entry.  It replaces an earlier one of the same kind for the same field. */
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

/* Is there an entry of this kind for the field under "fields", rather than held? */
static bool
is_in_fields(const Entries *entries, EntryKind kind, const char *field)
{
	const Entry *entry = name_map_get(entries->by_field[kind], field);

	return entry != NULL && entry->place == IN_FIELDS;
}

/* For a held entry whose field is excluded under "fields". */
static void
note_overruled(Entries *entries, const Entry *held)
{
	if (held->kind != ENTRY_REQUIRE)
		return;
	if (entries->overruled == NULL)
		entries->overruled = name_set_create();
	(void) name_set_add(entries->overruled, held->field);
}

/*
 * Merges the entries of "fields" and of "held".  An exclusion in "fields" that held.parents
 * names too is one that flowrules added, and becomes a single ENTRY_PARENT.
 */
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
		if (is_in_fields(entries, ENTRY_EXCLUDE, entry->field))
			note_overruled(entries, entry);
		else if (!is_in_fields(entries, ENTRY_REQUIRE, entry->field))
			add_entry(entries, entry);
	}
	foreach_ptr(Entry, entry, read_fields(binding, ENTRY_GROUP_BY))
		add_entry(entries, entry);
	return entries;
}

/* The binding's entries, which are read on first use. */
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

/* The binding's entry of this kind for a field, or NULL.  The binding may be NULL. */
Entry *
binding_entry(Binding *binding, EntryKind kind, const char *field)
{
	return binding ? name_map_get(entries_of(binding)->by_field[kind], field) : NULL;
}

/* Does the binding exclude the field under "fields", and require it under "held"? */
bool
binding_overrules_held(Binding *binding, const char *field)
{
	return name_set_has(entries_of(binding)->overruled, field);
}

/* The binding's exclusion of what this entry requires, or the other way round; or NULL. */
Entry *
binding_opposite(Binding *binding, const Entry *entry)
{
	return binding_entry(binding, entry->kind == ENTRY_REQUIRE ? ENTRY_EXCLUDE : ENTRY_REQUIRE,
						 entry->field);
}
