/*
 * materialization.c
 *		Lifting entries and putting them back loses nothing, and touches nothing else.
 */
#include "postgres.h"

#include "model/model.h"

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

/* The lists from which something was lifted. */
static List *
edited_lists(Model model, List *lifts)
{
	List *lists = NIL;

	for (int i = 0; i < list_length(lifts); i++)
	{
		const Lift *lift = list_nth(lifts, i);
		Json *list = list_at(model, lift->binding, lift->entry.kind);

		if (lists == NIL || llast(lists) != list)
			lists = lappend(lists, list);
	}
	return lists;
}

/* Lifts some entries, and remembers them as a hold would: as text. */
static List *
lift_some(Model model, Revision *revision)
{
	List *lifts = NIL;

	for (int i = 0; i < list_length(model.task->bindings); i++)
	{
		ListCell *cell;

		foreach(cell, binding_entries(binding_at(model, i)))
		{
			const Entry *entry = lfirst(cell);
			Lift *lift;

			if (entry->kind == ENTRY_GROUP_BY || one_in(2))
				continue;
			revision_lift(revision, binding_at(model, i), entry);
			lift = palloc(sizeof(Lift));
			*lift = (Lift){i, entry_recall(entry_kind_name(entry->kind),
										   span_to_cstring(entry->name),
										   span_to_cstring(entry->config))};
			lifts = lappend(lifts, lift);
		}
	}
	return lifts;
}

/* Returns whether the list was as the agent writes it: compact, distinct, and in its order. */
static bool
compare_lists(Model original, Model lifted, Model returned, List *lifts, int index,
			  EntryKind kind)
{
	const Json *list = list_at(original, index, kind);
	const Json *previous = NULL;
	bool is_plain = true;
	int kept = 0;

	foreach_json(item, list)
	{
		const char *field = name_of(item)->string;
		const Json *last = find_item(list, field);
		const Json *back = find_item(list_at(returned, index, kind), field);

		if (!is_lifted(lifts, index, kind, field))
		{
			const Json *stayed = json_item(list_at(lifted, index, kind), kept++);

			EXPECT("the other entries keep their order and their bytes",
				   stayed && same_bytes(bytes_of_item(stayed), bytes_of_item(item)));
		}
		EXPECT("an entry returns with its name and its config byte for byte",
			   back && same_bytes(name_of(back)->bytes, name_of(last)->bytes) &&
				   same_bytes(back->bytes, last->bytes));

		is_plain &= last == item &&
					(!item->key || item->key->bytes.end + 1 == item->bytes.start) &&
					bytes_of_item(item).start ==
						(previous ? previous->bytes.end : list->bytes.start) + 1 &&
					(!item->key || !previous || strcmp(previous->key->string, field) < 0);
		previous = item;
	}
	EXPECT("a lift takes every duplicate along",
		   kept == json_count(list_at(lifted, index, kind)));
	EXPECT("a return adds nothing else",
		   json_count(list_at(returned, index, kind)) <= json_count(list));
	return is_plain;
}

static void
check_round_trip(Model original)
{
	Revision *revision = revision_begin(original.task);
	List *lifts = lift_some(original, revision);
	Model lifted = finish(revision);
	Model returned;
	bool is_plain = true;

	EXPECT("a lift changes no byte outside its list",
		   same_outside(original.spec, edited_lists(original, lifts), lifted.spec,
						edited_lists(lifted, lifts)));

	revision = revision_begin(lifted.task);
	for (int i = list_length(lifts) - 1; i >= 0; i--)
	{
		const Lift *lift = list_nth(lifts, i);

		revision_restore(revision, binding_at(lifted, lift->binding), &lift->entry,
						 binding_at(original, lift->binding));
	}
	returned = finish(revision);
	EXPECT("a return changes no byte outside its list",
		   same_outside(original.spec, edited_lists(original, lifts), returned.spec,
						edited_lists(returned, lifts)));

	for (int i = 0; i < list_length(original.task->bindings); i++)
	{
		is_plain &= compare_lists(original, lifted, returned, lifts, i, ENTRY_REQUIRE);
		is_plain &= compare_lists(original, lifted, returned, lifts, i, ENTRY_EXCLUDE);
	}
	if (is_plain && lifts != NIL)
		EXPECT("in a model as the agent writes it, lift and return give the same bytes",
			   same_texts(returned.spec, original.spec));
	EXPECT("a model is seen to change if and only if something was lifted",
		   materializations_agree(original.task, lifted.task, true) == (lifts == NIL));
	EXPECT("but for its entries, it is not seen to change",
		   materializations_agree(original.task, lifted.task, false));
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

	revision_restore(revision, binding, &require, NULL);
	revision_restore(revision, binding, &exclude, NULL);
	revision_of(revision, binding)->backfill = palloc_copy(uint32, backfill);
	revision_of(revision, binding)->disable = true;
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
	revision->disable_task = true;
	revised = finish(revision);
	EXPECT("a task can be disabled",
		   json_is_true(json_get(json_get(revised.root, "shards"), "disable")) &&
			   !binding_runs(revised.task, binding_at(revised, index)) &&
			   json_equal(original.root, revised.root, "shards"));
}

static Model
with_path(Model model, int index, const char *path)
{
	Revision *revision = revision_begin(model.task);

	revision_of(revision, binding_at(model, index))->path =
		memcpy(palloc(sizeof(Span)), (Span[]){span_of_cstring(path)}, sizeof(Span));
	return finish(revision);
}

static void
check_path(Model original, int index)
{
	const char *path = "[\"s\", \"\\u0074\"]";
	Model given = with_path(original, index, path);
	Model taken = with_path(given, index, NULL);
	Json *before = json_get(node_at(original, index), "resource");
	Json *after = json_get(node_at(given, index), "resource");
	const Json *found = json_get(json_get(after, "_meta"), "path");

	EXPECT("a binding takes a path byte for byte",
		   found && same_bytes(found->bytes, span_of_cstring(path)) &&
			   same_bytes(binding_at(given, index)->path, found->bytes));
	EXPECT(
		"a path changes nothing but its resource's _meta",
		json_equal(before, after, "_meta") &&
			same_outside(original.spec, lappend(NIL, before), given.spec, lappend(NIL, after)));
	EXPECT("a path can be taken away", !binding_has_path(binding_at(taken, index)));
	if (json_get(before, "_meta") == NULL)
		EXPECT("giving a path and taking it away gives the same bytes",
			   same_texts(taken.spec, original.spec));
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
as_flow_writes(Span resource, int has)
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
		psprintf("{\"bindings\":[{\"resource\":%s,\"source\":\"c\"%s%s%s%s%s}]%s%s}",
				 string_of(resource), has & HAS_DISABLE ? ",\"disable\":true" : "",
				 has & HAS_PRIORITY ? ",\"priority\":1" : "",
				 has & (HAS_GROUP_BY | HAS_REQUIRE | HAS_EXCLUDE) ? fields : "",
				 has & HAS_BACKFILL ? ",\"backfill\":7" : "",
				 has & HAS_POLICY ? ",\"onIncompatibleSchemaChange\":\"abort\"" : "",
				 has & (HAS_SHARDS_DISABLE | HAS_LOG_LEVEL) ? shards : "",
				 has & HAS_EXPECT_PUB_ID ? ",\"expectPubId\":\"01\"" : ""));
}

static void
check_member_order(Span resource)
{
	Entry require = entry_recall("require", "\"r\"", "{}");
	Entry exclude = entry_recall("exclude", "\"x\"", NULL);
	int has = chance_below(MEMBER_SETS);
	int added = chance_below(HAS_PRIORITY) & ~has;
	Model model = read_model(as_flow_writes(resource, has), NULL);
	Revision *revision = revision_begin(model.task);

	if (added & HAS_BACKFILL)
		revision_of(revision, binding_at(model, 0))->backfill = palloc_copy(uint32, 7);
	if (added & HAS_EXCLUDE)
		revision_restore(revision, binding_at(model, 0), &exclude, NULL);
	if (added & HAS_REQUIRE)
		revision_restore(revision, binding_at(model, 0), &require, NULL);
	if (added & HAS_DISABLE)
		revision_of(revision, binding_at(model, 0))->disable = true;
	if (added & HAS_SHARDS_DISABLE)
		revision->disable_task = true;
	EXPECT("a new member goes where Flow writes it",
		   same_texts(revision_finish(revision), as_flow_writes(resource, has | added)));

	revision = revision_begin(model.task);
	revision_of(revision, binding_at(model, 0))->backfill = palloc_copy(uint32, 0);
	EXPECT(
		"a counter of zero is left out, as Flow leaves it out",
		same_texts(revision_finish(revision), as_flow_writes(resource, has & ~HAS_BACKFILL)));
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
	return !materializations_agree(
		model.task, task_read(TASK_MATERIALIZATION, splicer_finish(splicer)), true);
}

static void
check_raw_parts(Model model, int index)
{
	Binding *binding = binding_at(model, index);
	ListCell *cell;

	EXPECT("how a binding is laid out is no change", !space_matters(model, binding->node));
	EXPECT("how a resource is written is a change", space_matters(model, binding->resource));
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

void
check_materialization(const text *input, Json *parsed)
{
	Model model = read_model(input, parsed);
	int index;

	if (model.task->problem != NULL || model.task->bindings == NIL)
		return;

	index = chance_below(list_length(model.task->bindings));
	if (parsed == NULL)
		lift_some(model, revision_begin(model.task));
	else if (one_in(3))
		check_round_trip(model);
	else if (one_in(3) || parsed->height > CANONICAL_HEIGHT)
	{
		check_additions(model, index);
		check_path(model, index);
		check_member_order(binding_at(model, index)->resource);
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
