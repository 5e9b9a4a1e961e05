/*
 * projections.c
 *		Taking a collection's projections out and putting them back loses nothing.
 */
#include "postgres.h"

#include "model/collection.h"
#include "model/entries.h"
#include "model/task.h"

#include "../subject.h"

/* Is the object as the agent writes it: compact, distinct, and in the order of its names? */
static bool
is_plain(const Json *projections)
{
	const char *expected = projections->bytes.start + 1;
	const char *previous = NULL;

	foreach_json(item, projections)
	{
		if (item->key->bytes.start != expected ||
			item->key->bytes.end + 1 != item->bytes.start ||
			(previous != NULL && strcmp(previous, item->key->string) >= 0))
			return false;
		expected = item->bytes.end + 1;
		previous = item->key->string;
	}
	return expected == projections->bytes.end;
}

static bool
has_bytes_of(const Json *projections, const Json *item)
{
	const Json *found = json_get(projections, item->key->string);

	return found && same_bytes(found->key->bytes, item->key->bytes) &&
		   same_bytes(found->bytes, item->bytes);
}

static void
check_round_trip(const text *input, const Json *model, Json *projections)
{
	NameMap *is_removed = name_map_create();
	List *removed = NIL;
	const text *without;
	const text *returned;
	Json *left;
	Json *back;

	foreach_ptr(Entry, entry, collection_projections(collection_read(input)))
	{
		if (json_get(projections, entry->field)->bytes.start != entry->config.start ||
			one_in(2))
			continue;
		removed = lappend(removed, entry);
		name_map_put(is_removed, entry->field, entry);
	}
	if (removed == NIL)
		return;

	without = collection_revise(collection_read(input), removed, NIL);
	returned = collection_revise(collection_read(without), NIL, removed);
	left = json_get(subject_result(without), "projections");
	back = json_get(subject_result(returned), "projections");

	foreach_json(item, projections)
	{
		if (json_get(projections, item->key->string) != item)
			continue;
		if (name_map_get(is_removed, item->key->string) != NULL)
			EXPECT("a projection is taken out with its duplicates",
				   json_get(left, item->key->string) == NULL);
		else
			EXPECT("the other projections keep their bytes", has_bytes_of(left, item));
		EXPECT("a projection returns byte for byte", has_bytes_of(back, item));
	}
	EXPECT("nothing but the projections changes",
		   json_equal(model, subject_result(without), "projections") &&
			   json_equal(model, subject_result(returned), NULL));

	if (list_length(removed) == json_count(projections))
		EXPECT("the last projection takes the member along, as Flow leaves it out",
			   left == NULL);

	/* Such a member comes back where Flow writes it, which need not be where it was. */
	if (json_count(left) == 0)
		return;
	EXPECT("no byte outside the projections changes",
		   same_outside(input, lappend(NIL, projections), returned, lappend(NIL, back)));
	if (is_plain(projections))
		EXPECT("projections as the agent writes them return to the same bytes",
			   same_texts(returned, input));
}

static void
check_first_projections(const text *input, const Json *model)
{
	Entry b = entry_recall("projection", "\"b\"", "{ \"location\": \"/y\" }");
	Entry a = entry_recall("projection", "\"\\u0061\"", "\"/x\"");
	const Json *revised = subject_result(
		collection_revise(collection_read(input), NIL, lappend(lappend(NIL, &b), &a)));
	const Json *added = json_get(revised, "projections");
	const Json *next = json_get(revised, json_get(model, "journals") ? "journals" : "derive");
	int place = 0;

	EXPECT("a collection takes its first projections, in the order of their names",
		   added && json_equal(model, revised, "projections") &&
			   strcmp(string_of(added->bytes),
					  "{\"\\u0061\":\"/x\",\"b\":{ \"location\": \"/y\" }}") == 0);

	while (json_item(revised, place) != added)
		place++;
	if (json_get(model, "projections") == NULL)
		EXPECT("they go where Flow writes them", json_item(revised, place + 1) == next);
}

void
check_projections(const text *input, Json *parsed)
{
	Json *projections = json_get(parsed, "projections");

	if (json_is(projections, SPAN_OBJECT))
		check_round_trip(input, parsed, projections);
	else if (json_is(parsed, SPAN_OBJECT))
		check_first_projections(input, parsed);
}
