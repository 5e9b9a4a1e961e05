/*
 * materialization.c
 *		Moving entries from "fields" to _meta.held and back loses nothing, and touches nothing else.
 */
#include "postgres.h"

#include "model/binding.h"
#include "model/entries.h"
#include "model/held.h"
#include "model/materialization.h"
#include "model/revision.h"
#include "model/task.h"

#include "../subject.h"

/* A model, as the code under test reads it and as the reference parser does. */
typedef struct Model
{
	const text *spec;
	TaskModel *task;
	Json *root;
} Model;

typedef struct Lift
{
	int binding;
	Entry entry;
} Lift;

static Model
read_model(const text *spec, Json *root)
{
	return (Model){spec, materialization_read_drafted(spec), root};
}

static Model
finish(Revision *revision)
{
	text *spec = revision_finish(revision);
	Model model = read_model(spec, subject_result(spec));

	EXPECT("a revised model has the shape of one", model.task->problem == NULL);
	return model;
}

static Binding *
binding_at(Model model, int index)
{
	return list_nth(model.task->bindings, index);
}

static Json *
node_at(Model model, int index)
{
	return json_item(json_get(model.root, "bindings"), index);
}

static Json *
list_at(Model model, int index, EntryKind kind)
{
	Json *fields = json_get(node_at(model, index), "fields");
	Json *list = json_get(fields, kind == ENTRY_REQUIRE ? "require" : "exclude");

	return list == NULL && kind == ENTRY_REQUIRE ? json_get(fields, "include") : list;
}

static Json *
held_at(Model model, int index)
{
	return json_get(json_get(json_get(node_at(model, index), "resource"), "_meta"), "held");
}

static Json *
held_list_at(Model model, int index, EntryKind kind)
{
	return json_get(held_at(model, index), kind == ENTRY_REQUIRE ? "require" : "exclude");
}

static const Json *
name_of(const Json *item)
{
	return item->key ? item->key : item;
}

/* The last item for a field, or NULL. */
static const Json *
find_item(const Json *list, const char *field)
{
	const Json *found = NULL;

	foreach_json(item, list)
	{
		if (strcmp(name_of(item)->string, field) == 0)
			found = item;
	}
	return found;
}

static bool
is_lifted(List *lifts, int binding, EntryKind kind, const char *field)
{
	for (int i = 0; i < list_length(lifts); i++)
	{
		const Lift *lift = list_nth(lifts, i);

		if (lift->binding == binding && lift->entry.kind == kind &&
			strcmp(lift->entry.field, field) == 0)
			return true;
	}
	return false;
}

static bool
same_item(const Json *a, const Json *b)
{
	if (a == NULL || b == NULL)
		return false;
	return same_bytes(name_of(a)->bytes, name_of(b)->bytes) && same_bytes(a->bytes, b->bytes);
}

/* The resource and the fields of each binding with a lift, in the order of the text. */
static List *
edited_parts(Model model, List *lifts)
{
	List *parts = NIL;
	int latest = -1;

	foreach_ptr(const Lift, lift, lifts)
	{
		Json *node = node_at(model, lift->binding);

		if (lift->binding == latest)
			continue;
		latest = lift->binding;
		foreach_json(member, node)
		{
			if (member == json_get(node, "resource") || member == json_get(node, "fields"))
				parts = lappend(parts, member);
		}
	}
	return parts;
}

/* An entry under "fields" would overrule its held opposite. */
static bool
can_be_lifted(Binding *binding, const Entry *entry)
{
	if (entry->kind == ENTRY_GROUP_BY || binding_has_held(binding))
		return false;
	return binding_opposite(binding, entry) == NULL;
}

/* Moves some entries to "held", and returns them. */
static List *
lift_some(Model model, Revision *revision)
{
	List *lifts = NIL;

	foreach_ptr(Binding, binding, model.task->bindings)
	{
		foreach_ptr(const Entry, entry, binding_entries(binding))
		{
			if (!can_be_lifted(binding, entry) || one_in(2))
				continue;
			revision_move(revision, binding, entry, IN_HELD);
			lifts = lappend(lifts, palloc_copy(Lift, binding->index, *entry));
		}
	}
	return lifts;
}

/* Moves them back.  Only the order of exclusions comes from the original. */
static Model
return_all(Model lifted, List *lifts, Model original)
{
	Revision *revision = revision_begin(lifted.task);

	for (int i = list_length(lifts) - 1; i >= 0; i--)
	{
		const Lift *lift = list_nth(lifts, i);
		Binding *binding = binding_at(lifted, lift->binding);
		const Entry *held = binding_entry(binding, lift->entry.kind, lift->entry.field);

		EXPECT("a lifted entry is read as held", held != NULL && held->place == IN_HELD);
		EXPECT("what a lift writes is well formed and tidy",
			   held_problem(binding) == NULL && held_is_tidy(binding));
		revision_move(revision, binding, held, IN_FIELDS);
		revision_order_like(revision, binding, binding_at(original, lift->binding));
	}
	return finish(revision);
}

static void
compare_lists(Model original, Model lifted, Model returned, List *lifts, int index,
			  EntryKind kind)
{
	const Json *list = list_at(original, index, kind);
	int stayed = 0;
	int moved = 0;

	foreach_json(item, list)
	{
		const char *field = name_of(item)->string;
		const Json *last = find_item(list, field);

		if (!is_lifted(lifts, index, kind, field))
			EXPECT("the other entries keep their order and their bytes",
				   same_item(json_item(list_at(lifted, index, kind), stayed++), item));
		else if (item == last)
		{
			EXPECT("an entry is held with its name and its config byte for byte",
				   same_item(find_item(held_list_at(lifted, index, kind), field), last));
			moved++;
		}
		EXPECT("an entry returns with its name and its config byte for byte",
			   same_item(find_item(list_at(returned, index, kind), field), last));
	}
	EXPECT("a lift takes every duplicate along",
		   stayed == json_count(list_at(lifted, index, kind)));
	EXPECT("a lift holds nothing else", moved == json_count(held_list_at(lifted, index, kind)));
	EXPECT("a return adds nothing else",
		   json_count(list_at(returned, index, kind)) == stayed + moved);
}

static void
compare_resources(Model original, Model lifted, Model returned, int index)
{
	const Json *before = json_get(node_at(original, index), "resource");
	const Json *during = json_get(node_at(lifted, index), "resource");
	const Json *after = json_get(node_at(returned, index), "resource");
	const Json *meta = json_get(before, "_meta");

	EXPECT("a connector sees the same resource throughout",
		   json_equal(before, during, "_meta") && json_equal(before, after, "_meta"));
	EXPECT("a return leaves no \"held\"", held_at(returned, index) == NULL);
	if (json_is(meta, SPAN_OBJECT) && json_count(meta) > 0)
		EXPECT("the rest of _meta stays throughout",
			   json_equal(meta, json_get(during, "_meta"), "held") &&
				   json_equal(meta, json_get(after, "_meta"), NULL));
}

static void
check_round_trip(Model original)
{
	Revision *revision = revision_begin(original.task);
	List *lifts = lift_some(original, revision);
	Model lifted = finish(revision);
	Model returned = return_all(lifted, lifts, original);

	EXPECT("a lift changes no byte outside its binding's resource and fields",
		   same_outside(original.spec, edited_parts(original, lifts), lifted.spec,
						edited_parts(lifted, lifts)));
	EXPECT("nor does a return", same_outside(original.spec, edited_parts(original, lifts),
											 returned.spec, edited_parts(returned, lifts)));

	for (int i = 0; i < list_length(original.task->bindings); i++)
	{
		if (held_at(original, i) != NULL)
			continue;
		compare_lists(original, lifted, returned, lifts, i, ENTRY_REQUIRE);
		compare_lists(original, lifted, returned, lifts, i, ENTRY_EXCLUDE);
		compare_resources(original, lifted, returned, i);
	}
}

static int
compare_names(const ListCell *a, const ListCell *b)
{
	return strcmp(name_of(lfirst(a))->string, name_of(lfirst(b))->string);
}

/* A list as the agent writes it, as a member with its comma: compact, distinct, and not empty. */
static const char *
plain_list(const char *name, const Json *list)
{
	bool is_object = json_is(list, SPAN_OBJECT);
	const char *written = "";
	List *items = NIL;

	foreach_json(item, list)
	{
		if (find_item(list, name_of(item)->string) == item)
			items = lappend(items, item);
	}
	if (items == NIL)
		return "";
	if (is_object)
		list_sort(items, compare_names);

	foreach_ptr(const Json, item, items)
	{
		written = psprintf("%s,%s", written, string_of(name_of(item)->bytes));
		if (is_object)
			written = psprintf("%s:%s", written, string_of(item->bytes));
	}
	return psprintf(is_object ? "\"%s\":{%s}," : "\"%s\":[%s],", name, written + 1);
}

/* A model as the agent stores it, with the entries of one binding of another. */
static Model
as_stored(Model model, int index)
{
	text *spec = text_of_string(
		psprintf("{\"bindings\":[{\"resource\":{%s\"table\":\"t\"},\"source\":\"c\","
				 "\"fields\":{%s%s\"recommended\":true}}]}",
				 one_in(2) ? "\"_meta\":{\"path\":[\"t\"]}," : "",
				 plain_list("require", list_at(model, index, ENTRY_REQUIRE)),
				 plain_list("exclude", list_at(model, index, ENTRY_EXCLUDE))));

	return read_model(spec, subject_result(spec));
}

static void
check_stored_round_trip(Model stored)
{
	Revision *revision = revision_begin(stored.task);
	List *lifts = lift_some(stored, revision);
	Model lifted = finish(revision);
	const Lift *first;

	if (lifts == NIL)
		return;
	EXPECT("in a model as the agent writes it, lift and return give the same bytes",
		   same_texts(return_all(lifted, lifts, stored).spec, stored.spec));
	EXPECT("a model means the same wherever its entries are",
		   materializations_agree(stored.task, lifted.task));

	first = linitial(lifts);
	revision = revision_begin(lifted.task);
	revision_move(revision, binding_at(lifted, 0), &first->entry, NOWHERE);
	EXPECT("a model that loses a held entry is seen to change",
		   !materializations_agree(lifted.task, finish(revision).task));
}

static void
check_held_list(Model model, Model tidied, int index, EntryKind kind)
{
	const Json *list = held_list_at(model, index, kind);

	foreach_json(item, list)
	{
		const char *field = name_of(item)->string;
		const Json *left = find_item(held_list_at(tidied, index, kind), field);

		if (find_item(list_at(model, index, ENTRY_REQUIRE), field) != NULL)
			EXPECT("a requirement under \"fields\" overrules a held entry", left == NULL);
		else if (find_item(list_at(model, index, ENTRY_EXCLUDE), field) == NULL)
			EXPECT("a held entry that nothing overrules stays, byte for byte",
				   same_item(left, find_item(list, field)));
		else if (find_item(json_get(held_at(model, index), "parents"), field) == NULL)
			EXPECT("a user's exclusion under \"fields\" overrules a held entry", left == NULL);
	}
}

/* A "held" that somebody else may have written. */
static void
check_tidying(Model model, int index)
{
	Revision *revision = revision_begin(model.task);
	Model tidied;

	if (held_problem(binding_at(model, index)) != NULL)
		return;
	revision_tidy(revision, binding_at(model, index));
	tidied = finish(revision);

	check_held_list(model, tidied, index, ENTRY_REQUIRE);
	check_held_list(model, tidied, index, ENTRY_EXCLUDE);
	if (held_at(tidied, index) != NULL)
		EXPECT("a tidied \"held\" is not empty", json_count(held_at(tidied, index)) > 0);
	foreach_json(member, held_at(tidied, index))
	{
		EXPECT("a tidied \"held\" has no empty member", json_count(member) > 0);
	}
}

/* Every other kind of change at once, in a binding that may lack the members for them. */
static void
check_additions(Model original, int index)
{
	Entry require = entry_recall("require", "\"\\u006eew\"", "{ \"n\": 1E+400 }");
	Entry exclude = entry_recall("exclude", "\"old\"", NULL);
	Revision *revision = revision_begin(original.task);
	Binding *binding = binding_at(original, index);
	uint32 backfill = binding->backfill / 2 + 1;
	Model revised;
	const Json *added;

	if (binding_entry(binding, ENTRY_REQUIRE, "new") ||
		binding_entry(binding, ENTRY_EXCLUDE, "old"))
		return;

	revision_move(revision, binding, &require, IN_FIELDS);
	revision_move(revision, binding, &exclude, IN_FIELDS);
	revision_set_counter(revision, binding, backfill);
	revision_set_disabled(revision, binding, true);
	revised = finish(revision);

	added = find_item(list_at(revised, index, ENTRY_REQUIRE), "new");
	EXPECT("a binding takes entries, a backfill and a disabling at once",
		   added && same_bytes(added->bytes, require.config) &&
			   find_item(list_at(revised, index, ENTRY_EXCLUDE), "old") &&
			   json_is_true(json_get(node_at(revised, index), "disable")) &&
			   binding_at(revised, index)->backfill == backfill);
	EXPECT("they change no byte outside the binding",
		   same_outside(original.spec, lappend(NIL, node_at(original, index)), revised.spec,
						lappend(NIL, node_at(revised, index))));

	revision = revision_begin(original.task);
	revision_set_task_disabled(revision, true);
	revised = finish(revision);
	EXPECT("a task can be disabled",
		   json_is_true(json_get(json_get(revised.root, "shards"), "disable")) &&
			   !binding_runs(revised.task, binding_at(revised, index)) &&
			   json_equal(original.root, revised.root, "shards"));
}

static void
check_path(Model original, int index)
{
	Span path = span_of_cstring("[\"s\", \"\\u0074\"]");
	Revision *revision = revision_begin(original.task);
	Json *before = json_get(node_at(original, index), "resource");
	Json *after;
	const Json *found;
	Model given;

	revision_set_path(revision, binding_at(original, index), path);
	given = finish(revision);
	after = json_get(node_at(given, index), "resource");
	found = json_get(json_get(after, "_meta"), "path");

	EXPECT("a binding takes a path byte for byte",
		   found && same_bytes(found->bytes, path) &&
			   same_bytes(binding_at(given, index)->path, path));
	EXPECT("a path changes nothing of a resource but its _meta",
		   json_equal(before, after, "_meta"));

	/* Any revision also excludes the parents that "held" names. */
	if (held_at(original, index) == NULL)
		EXPECT(
			"a path changes no byte outside its resource",
			same_outside(original.spec, lappend(NIL, before), given.spec, lappend(NIL, after)));
}

/* The members that a model may lack. */
typedef enum Member
{
	HAS_DISABLE = 1 << 0,
	HAS_REQUIRE = 1 << 1,
	HAS_EXCLUDE = 1 << 2,
	HAS_BACKFILL = 1 << 3,
	HAS_SHARDS_DISABLE = 1 << 4,

	/* No revision adds these. */
	HAS_PRIORITY = 1 << 5,
	HAS_GROUP_BY = 1 << 6,
	HAS_POLICY = 1 << 7,
	HAS_LOG_LEVEL = 1 << 8,
	HAS_EXPECT_PUB_ID = 1 << 9,
	MEMBER_SETS = 1 << 10
} Member;

/* A model of one binding, with these members in Flow's order. */
static text *
as_flow_writes(int has)
{
	const char *fields = psprintf(",\"fields\":{%s%s%s\"recommended\":true}",
								  has & HAS_GROUP_BY ? "\"groupBy\":[\"g\"]," : "",
								  has & HAS_REQUIRE ? "\"require\":{\"r\":{}}," : "",
								  has & HAS_EXCLUDE ? "\"exclude\":[\"x\"]," : "");
	const char *shards =
		psprintf(",\"shards\":{%s%s%s}", has & HAS_SHARDS_DISABLE ? "\"disable\":true" : "",
				 has & HAS_SHARDS_DISABLE && has & HAS_LOG_LEVEL ? "," : "",
				 has & HAS_LOG_LEVEL ? "\"logLevel\":\"info\"" : "");

	return text_of_string(
		psprintf("{\"bindings\":[{\"resource\":{},\"source\":\"c\"%s%s%s%s%s}]%s%s}",
				 has & HAS_DISABLE ? ",\"disable\":true" : "",
				 has & HAS_PRIORITY ? ",\"priority\":1" : "",
				 has & (HAS_GROUP_BY | HAS_REQUIRE | HAS_EXCLUDE) ? fields : "",
				 has & HAS_BACKFILL ? ",\"backfill\":7" : "",
				 has & HAS_POLICY ? ",\"onIncompatibleSchemaChange\":\"abort\"" : "",
				 has & (HAS_SHARDS_DISABLE | HAS_LOG_LEVEL) ? shards : "",
				 has & HAS_EXPECT_PUB_ID ? ",\"expectPubId\":\"01\"" : ""));
}

static void
check_member_order(void)
{
	Entry require = entry_recall("require", "\"r\"", "{}");
	Entry exclude = entry_recall("exclude", "\"x\"", NULL);
	int has = chance_below(MEMBER_SETS);
	int added = chance_below(HAS_PRIORITY) & ~has;
	Model model = read_model(as_flow_writes(has), NULL);
	Revision *revision = revision_begin(model.task);

	if (added & HAS_BACKFILL)
		revision_set_counter(revision, binding_at(model, 0), 7);
	if (added & HAS_EXCLUDE)
		revision_move(revision, binding_at(model, 0), &exclude, IN_FIELDS);
	if (added & HAS_REQUIRE)
		revision_move(revision, binding_at(model, 0), &require, IN_FIELDS);
	if (added & HAS_DISABLE)
		revision_set_disabled(revision, binding_at(model, 0), true);
	if (added & HAS_SHARDS_DISABLE)
		revision_set_task_disabled(revision, true);
	EXPECT("a new member goes where Flow writes it",
		   same_texts(revision_finish(revision), as_flow_writes(has | added)));

	has &= ~(HAS_BACKFILL | HAS_DISABLE | HAS_SHARDS_DISABLE);
	revision = revision_begin(model.task);
	revision_set_counter(revision, binding_at(model, 0), 0);
	revision_set_disabled(revision, binding_at(model, 0), false);
	revision_set_task_disabled(revision, false);
	EXPECT("what is zero or false is left out, as Flow leaves it out",
		   same_texts(revision_finish(revision), as_flow_writes(has)));
}

static void
check_respelling(Model original, int index)
{
	Model other = read_model(respell(original.root), NULL);
	Binding *binding = binding_at(original, index);
	Binding *recalled =
		binding_recall(binding_collection(binding), string_of(binding->resource));

	EXPECT("a respelled model has the same bindings",
		   other.task->problem == NULL &&
			   list_length(other.task->bindings) == list_length(original.task->bindings));
	EXPECT("a respelled binding has the same entries and policy",
		   list_length(binding_entries(binding)) ==
				   list_length(binding_entries(binding_at(other, index))) &&
			   binding_policy(original.task, binding) ==
				   binding_policy(other.task, binding_at(other, index)));
	EXPECT("a binding is found again however it is spelled",
		   task_find_binding(other.task, binding_copy(binding)) &&
			   task_find_binding(other.task, recalled) && binding_label(recalled));
}

/* Is the model seen to change by a space just inside this object? */
static bool
space_matters(Model model, Span object)
{
	static const char space[] = " ";
	Splicer *splicer = splicer_begin(model.spec);

	splice_replace(splicer, (Span){object.start + 1, object.start + 1},
				   (Span){space, space + 1});
	return !materializations_agree(model.task,
								   task_read(TASK_MATERIALIZATION, splicer_finish(splicer)));
}

static void
check_raw_parts(Model model, int index)
{
	Binding *binding = binding_at(model, index);
	ListCell *cell;

	EXPECT("how a binding is laid out is no change", !space_matters(model, binding->node));
	EXPECT("nor is how a resource is", !space_matters(model, binding->resource));
	if (span_kind(task_config(model.task)) == SPAN_OBJECT)
		EXPECT("how the endpoint's config is written is a change",
			   space_matters(model, task_config(model.task)));

	foreach(cell, binding_entries(binding))
	{
		const Entry *entry = lfirst(cell);

		if (span_kind(entry->config) == SPAN_OBJECT)
			EXPECT("how a field's config is written is a change",
				   space_matters(model, entry->config));
	}
}

/* A disabled binding may have a file's name for its resource, which no step ever edits. */
static bool
has_file_name(Model model)
{
	foreach_ptr(const Binding, binding, model.task->bindings)
	{
		if (span_kind(binding->resource) != SPAN_OBJECT)
			return true;
	}
	return false;
}

void
check_materialization(const text *input, Json *parsed)
{
	Model model = read_model(input, parsed);
	int index;

	if (model.task->problem != NULL || model.task->bindings == NIL)
		return;

	index = chance_below(list_length(model.task->bindings));
	if (has_file_name(model))
	{
		if (parsed != NULL && parsed->height <= CANONICAL_HEIGHT)
			check_respelling(model, index);
	}
	else if (parsed == NULL)
		lift_some(model, revision_begin(model.task));
	else if (held_at(model, index) != NULL && one_in(2))
		check_tidying(model, index);
	else if (one_in(3))
	{
		check_round_trip(model);
		check_stored_round_trip(as_stored(model, index));
	}
	else if (one_in(3) || parsed->height > CANONICAL_HEIGHT)
	{
		check_additions(model, index);
		check_path(model, index);
		check_member_order();
	}
	else if (one_in(2))
		check_matches(input, parsed);
	else
	{
		check_respelling(model, index);
		check_raw_parts(model, index);
		check_built_task(node_at(model, index));
	}
}
