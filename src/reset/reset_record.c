/*
 * reset_record.c
 *		What is remembered of a collection's latest reset: its clock, and the fields it took away.
 *
 * With these, a reader can be judged at any later time just as it would have been in the
 * collection's own commit.  So catching up reads no history.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/timestamp.h"

#include "db/probe.h"
#include "model/built.h"
#include "reset/collection.h"

#define PLACEHOLDER_FIELD "_meta/" PLACEHOLDER_MARKER

/* Has a reset, this step's or an earlier one, taken the field away? */
bool
reset_has_taken(Collection *collection, const char *field)
{
	const Reset *reset = collection_reset(collection);

	if (reset != NULL && collection->taken_fields == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(collection->owner->context);

		collection->taken_fields = name_set_of(reset->taken_fields);
		MemoryContextSwitchTo(caller);
	}
	return name_set_has(collection->taken_fields, field) ||
		   collection_loses_by_reset(collection, field);
}

/* Could documents with this field reach readers before it came back as one? */
bool
reset_field_is_late(Collection *collection, const char *field)
{
	const Reset *reset = collection_reset(collection);

	if (reset == NULL)
		return false;
	foreach_ptr(const char, late, reset->late_fields)
	{
		if (strcmp(late, field) == 0)
			return true;
	}
	return false;
}

static List *
copy_names(const List *names)
{
	List *copies = NIL;

	foreach_ptr(const char, name, names)
		copies = lappend(copies, pstrdup(name));
	return copies;
}

/* Replaces the record in memory.  resets_save() stores it. */
static void
replace_record(Collection *collection, Reset reset)
{
	MemoryContext caller = MemoryContextSwitchTo(collection->owner->context);

	reset.collection = collection->name;
	reset.schema_digest = pstrdup(reset.schema_digest);
	reset.taken_fields = copy_names(reset.taken_fields);
	reset.late_fields = copy_names(reset.late_fields);
	collection->reset = palloc(sizeof(Reset));
	*collection->reset = reset;
	collection->taken_fields = NULL;
	MemoryContextSwitchTo(caller);
}

/*
 * The record of a new reset.  The fields that an earlier one took are still away.  A sweep that
 * finds the reset afterwards cannot know its publication.
 */
static Reset
begin_record(Collection *collection, const Reset *earlier)
{
	const CollectionModel *model = collection_model(collection);
	bool is_witnessed = collection->before != NULL && collection->before->last_build_id != 0;

	return (Reset){.journals = collection->live->journals,
				   .pub_id = is_witnessed ? collection->live->last_pub_id : 0,
				   .reset_at = GetCurrentTimestamp(),
				   .schema_digest = digest_of(model->inferred),
				   .has_schema =
					   is_witnessed ? !model->uses_inference : !collection_awaits_schema(model),
				   .taken_fields = earlier ? earlier->taken_fields : NIL};
}

/* Adds to the list the fields that this step's reset takes away. */
static List *
add_lost_fields(Collection *collection, List *taken)
{
	NameSet *known = name_set_of(taken);
	const NameMap *before;

	if (!collection_forgets_fields(collection) || collection->before == NULL)
		return taken;

	before = built_projections(stored_json(collection->before->built_spec));
	foreach_ptr(char, field, name_map_names(before))
	{
		CHECK_FOR_INTERRUPTS();
		if (name_set_has(known, field) || strcmp(field, PLACEHOLDER_FIELD) == 0)
			continue;
		if (collection_loses_by_reset(collection, field))
			taken = lappend(taken, field);
	}
	return taken;
}

/* Brings the record up to date with a live collection.  Returns whether it changed. */
bool
reset_follow_commit(Collection *collection)
{
	const Reset *earlier = collection_reset(collection);
	bool resets_or_ends_wait = collection->is_reset || collection->gets_schema;
	List *away = NIL;
	List *back = NIL;
	Reset reset;

	if (earlier == NULL && !collection->is_reset)
		return false;
	reset = collection->is_reset ? begin_record(collection, earlier) : *earlier;
	if (collection->gets_schema)
		reset.has_schema = true;

	foreach_ptr(char, field, reset.taken_fields)
	{
		if (collection_field(collection, field).status == PROJECTION_USABLE)
			back = lappend(back, field);
		else
			away = lappend(away, field);
	}
	if (back == NIL && !resets_or_ends_wait)
		return false;

	reset.taken_fields = add_lost_fields(collection, away);
	if (back != NIL && !collection->is_reset &&
		state_has_record(OF_COLLECTION_OPEN_HOLDS, arg_text(collection->name)))
		reset.late_fields =
			list_concat_copy(reset.late_fields, collection_admitted_before(collection, back));
	replace_record(collection, reset);
	return true;
}

/*
 * No field can return while all the collection's writers are disabled, so its clock stops, and
 * starts afresh when one runs.  A capture's disabled binding leaves no trace but that the
 * collection once had a writer.  Returns whether the record changed.
 */
bool
reset_follow_writers(Collection *collection)
{
	const Reset *known = collection_reset(collection);
	Span derive;
	List *captures;
	bool any_runs;
	Reset reset;

	if (known == NULL)
		return false;

	derive = span_member(collection_model(collection)->root, "derive");
	any_runs = span_is_set(derive) &&
			   !span_is_true(span_member(span_member(derive, "shards"), "disable"));
	captures = host_writers(collection->live);
	foreach_ptr(const LiveSpec, capture, captures)
	{
		if (!any_runs)
			any_runs = !task_read(TASK_CAPTURE, stored_json(capture->spec))->disabled;
	}

	reset = *known;
	if (span_is_set(derive) || captures != NIL)
		reset.had_writers = true;
	reset.is_idle = reset.had_writers && !any_runs;
	if (reset.is_idle == known->is_idle && reset.had_writers == known->had_writers)
		return false;

	if (reset.is_idle != known->is_idle)
		reset.schema_at = 0;
	replace_record(collection, reset);
	return true;
}

/* Stores the records of these collections, whose rows must be locked. */
void
resets_save(const List *collections)
{
	List *ids = NIL;
	NameSet *captured;

	if (collections == NIL)
		return;

	foreach_ptr(const Collection, collection, collections)
		ids = lappend(ids, flow_id_to_text(collection->live->id));
	captured = name_set_of(host_captured(ids));

	foreach_ptr(const Collection, collection, collections)
	{
		MemoryContext outer = scratch_begin();

		if (name_set_has(captured, collection->name))
			collection->reset->had_writers = true;
		state_save_reset(collection->reset);
		scratch_end(outer);
	}
}
