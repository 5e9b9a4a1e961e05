/*
 * revision.c
 *		Collecting changes to a materialization's model, and splicing them in.
 *
 * An entry goes back where the agent would have written it, and a list that a lift empties is
 * left in place, which the agent accepts.  So lifting an entry from a stored model and putting
 * it back gives the same bytes.
 */
#include "postgres.h"

#include "lib/stringinfo.h"

#include "json/json.h"
#include "model/revision.h"

/* All that is to change in one binding. */
typedef struct BindingChange
{
	Binding *binding;
	NameMap *lifted[ENTRY_KINDS];
	List *returned[ENTRY_KINDS];
	Binding *original; /* where the returned exclusions came from, if that is known */
	const char *backfill;
	bool disable;
} BindingChange;

struct Revision
{
	Task *task;
	BindingChange **changes; /* by the binding's index; NULL until there is one */
	bool disable_task;
};

Revision *
revision_begin(Task *task)
{
	Revision *revision = palloc0(sizeof(Revision));

	revision->task = task;
	return revision;
}

static BindingChange *
change_of(Revision *revision, Binding *binding)
{
	if (revision->changes == NULL)
		revision->changes =
			palloc0(sizeof(BindingChange *) * list_length(revision->task->bindings));
	if (revision->changes[binding->index] == NULL)
	{
		revision->changes[binding->index] = palloc0(sizeof(BindingChange));
		revision->changes[binding->index]->binding = binding;
	}
	return revision->changes[binding->index];
}

/* Takes an entry out, with any duplicates of it. */
void
revision_lift(Revision *revision, Binding *binding, const Entry *entry)
{
	BindingChange *change = change_of(revision, binding);

	if (change->lifted[entry->kind] == NULL)
		change->lifted[entry->kind] = name_map_create();
	name_map_put(change->lifted[entry->kind], entry->field, (void *) entry);
}

/*
 * Adds an entry that the binding lacks.  An exclusion takes the place that it has in the
 * original binding, if one is given.
 */
void
revision_put_back(Revision *revision, Binding *binding, const Entry *entry, Binding *original)
{
	BindingChange *change = change_of(revision, binding);

	change->returned[entry->kind] = lappend(change->returned[entry->kind], (void *) entry);
	if (original != NULL)
		change->original = original;
}

void
revision_set_backfill(Revision *revision, Binding *binding, int64 counter)
{
	change_of(revision, binding)->backfill = psprintf(INT64_FORMAT, counter);
}

void
revision_disable_binding(Revision *revision, Binding *binding)
{
	change_of(revision, binding)->disable = true;
}

void
revision_disable_task(Revision *revision)
{
	revision->disable_task = true;
}

bool
revision_is_empty(const Revision *revision)
{
	return revision->changes == NULL && !revision->disable_task;
}

static Span
entry_text(const Entry *entry)
{
	if (entry->kind != ENTRY_REQUIRE)
		return entry->name;
	return span_of_cstring(
		psprintf("%s:%s", span_to_cstring(entry->name), span_to_cstring(entry->config)));
}

static int
compare_fields(const ListCell *a, const ListCell *b)
{
	return strcmp(((const Entry *) lfirst(a))->field, ((const Entry *) lfirst(b))->field);
}

/* Puts the returning entries in order of their fields, and drops any that was given twice. */
static List *
sort_entries(List *entries)
{
	List *distinct = NIL;
	ListCell *cell;

	list_sort(entries, compare_fields);
	foreach(cell, entries)
	{
		if (distinct == NIL || compare_fields(list_last_cell(distinct), cell) != 0)
			distinct = lappend(distinct, lfirst(cell));
	}
	return distinct;
}

/* An entry's text, and the item of its list that it goes before (or none, to go last). */
typedef struct Placement
{
	Span text;
	Span before;
} Placement;

static List *
place(List *placements, const Entry *entry, Span before)
{
	Placement *placement = palloc(sizeof(Placement));

	*placement = (Placement){entry_text(entry), before};
	return lappend(placements, placement);
}

/* The agent writes requirements in the order of their names. */
static List *
place_requirements(const BindingChange *change)
{
	SpanCursor next = span_cursor(binding_entry_list(change->binding, ENTRY_REQUIRE));
	bool more = span_next(&next);
	List *placements = NIL;
	ListCell *cell;

	foreach(cell, sort_entries(change->returned[ENTRY_REQUIRE]))
	{
		const Entry *entry = lfirst(cell);

		while (more && next.in_object && strcmp(span_string(next.key), entry->field) < 0)
			more = span_next(&next);
		placements = place(placements, entry, more ? next.value : NO_SPAN);
	}
	return placements;
}

/*
 * Exclusions keep the user's order: each goes before the next one that the binding still has.
 */
static List *
place_exclusions(const BindingChange *change)
{
	List *returning = sort_entries(change->returned[ENTRY_EXCLUDE]);
	NameMap *by_field;
	List *placements = NIL;
	int settled = 0;
	ListCell *cell;

	if (returning == NIL)
		return NIL;

	by_field = name_map_create();
	foreach(cell, returning)
		name_map_put(by_field, ((Entry *) lfirst(cell))->field, lfirst(cell));

	foreach(cell, change->original ? binding_entries(change->original) : NIL)
	{
		const Entry *entry = lfirst(cell);
		const Entry *kept = binding_entry(change->binding, ENTRY_EXCLUDE, entry->field);

		if (entry->kind != ENTRY_EXCLUDE)
			continue;
		if (name_map_get(by_field, entry->field) != NULL)
			placements = place(placements, entry, NO_SPAN);
		for (; kept != NULL && settled < list_length(placements); settled++)
			((Placement *) list_nth(placements, settled))->before = kept->name;
	}

	foreach(cell, returning)
	{
		const Entry *entry = lfirst(cell);

		if (binding_entry(change->original, ENTRY_EXCLUDE, entry->field) == NULL)
			placements = place(placements, entry, NO_SPAN);
	}
	return placements;
}

/* The member for a list that the binding does not have. */
static char *
write_list(EntryKind kind, List *placements)
{
	StringInfoData member;
	ListCell *cell;

	initStringInfo(&member);
	appendStringInfo(&member, "\"%s\":%c", entry_kind_name(kind),
					 kind == ENTRY_REQUIRE ? '{' : '[');
	foreach(cell, placements)
		appendStringInfo(&member, "%s%s", foreach_current_index(cell) > 0 ? "," : "",
						 span_to_cstring(((Placement *) lfirst(cell))->text));
	appendStringInfoChar(&member, kind == ENTRY_REQUIRE ? '}' : ']');
	return member.data;
}

static void
splice_returns(Splicer *splicer, const BindingChange *change)
{
	const Binding *binding = change->binding;
	List *placements[] = {[ENTRY_REQUIRE] = place_requirements(change),
						  [ENTRY_EXCLUDE] = place_exclusions(change)};
	const char *new_lists = "";

	for (EntryKind kind = ENTRY_REQUIRE; kind <= ENTRY_EXCLUDE; kind++)
	{
		Span list = binding_entry_list(binding, kind);
		ListCell *cell;

		if (placements[kind] != NIL && list.start == NULL)
			new_lists = psprintf("%s,%s", new_lists, write_list(kind, placements[kind]));
		else
		{
			foreach(cell, placements[kind])
			{
				const Placement *placement = lfirst(cell);

				splice_insert(splicer, list, placement->before, placement->text);
			}
		}
	}

	if (*new_lists == '\0')
		return;
	if (span_kind(binding->fields) == SPAN_OBJECT)
		splice_insert(splicer, binding->fields, NO_SPAN, span_of_cstring(new_lists + 1));
	else
	{
		/* "fields" must have "recommended", and a binding without "fields" has it on. */
		splice_set_member(splicer, binding->node, "fields",
						  psprintf("{\"recommended\":true%s}", new_lists));
	}
}

static void
splice_lifts(Splicer *splicer, const BindingChange *change, EntryKind kind)
{
	Span list;

	if (change->lifted[kind] == NULL)
		return;

	list = binding_entry_list(change->binding, kind);
	foreach_item(item, list)
	{
		const char *field = span_string(kind == ENTRY_REQUIRE ? item.key : item.value);

		if (field != NULL && name_map_get(change->lifted[kind], field) != NULL)
			splice_remove(splicer, list, item.value);
	}
}

static void
splice_change(Splicer *splicer, const BindingChange *change)
{
	splice_lifts(splicer, change, ENTRY_REQUIRE);
	splice_lifts(splicer, change, ENTRY_EXCLUDE);
	if (change->returned[ENTRY_REQUIRE] != NIL || change->returned[ENTRY_EXCLUDE] != NIL)
		splice_returns(splicer, change);
	if (change->backfill != NULL)
		splice_set_member(splicer, change->binding->node, "backfill", change->backfill);
	if (change->disable)
		splice_set_member(splicer, change->binding->node, "disable", "true");
}

/* The revised model.  For cuts, see splicer_finish(). */
text *
revision_finish(Revision *revision, List **cuts)
{
	const Task *task = revision->task;
	Splicer *splicer = splicer_begin(task->spec);

	for (int i = 0; revision->changes != NULL && i < list_length(task->bindings); i++)
	{
		if (revision->changes[i] != NULL)
			splice_change(splicer, revision->changes[i]);
	}

	if (revision->disable_task && span_kind(task->shards) == SPAN_OBJECT)
		splice_set_member(splicer, task->shards, "disable", "true");
	else if (revision->disable_task)
		splice_set_member(splicer, task->root, "shards", "{\"disable\":true}");
	return splicer_finish(splicer, cuts);
}
