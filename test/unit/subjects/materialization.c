/*
 * materialization.c
 *		Lifting entries and putting them back loses nothing, and touches nothing else.
 */
#include "postgres.h"

#include "json/json.h"
#include "model/revision.h"

#include "../subject.h"

/* A model, as the code under test reads it and as the reference parser does. */
typedef struct Model
{
	const text *spec;
	Task *task;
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
	Model model = {spec, task_read(TASK_MATERIALIZATION, spec), root};

	materialization_check_entries(model.task);
	return model;
}

static Model
finish(Revision *revision, List **cuts)
{
	text *spec = revision_finish(revision, cuts);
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
	List *cuts = NIL;
	Model lifted = finish(revision, &cuts);
	Model returned;
	bool is_plain = true;

	EXPECT("a lift changes no byte outside its list",
		   same_outside(original.spec, edited_lists(original, lifts), lifted.spec,
						edited_lists(lifted, lifts)));
	EXPECT("undoing a lift's cuts gives the original",
		   same_texts(splice_undo_cuts(lifted.spec, cuts), original.spec));

	revision = revision_begin(lifted.task);
	for (int i = list_length(lifts) - 1; i >= 0; i--)
	{
		const Lift *lift = list_nth(lifts, i);

		revision_put_back(revision, binding_at(lifted, lift->binding), &lift->entry,
						  binding_at(original, lift->binding));
	}
	returned = finish(revision, NULL);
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
		   revision_changes_nothing(original.spec, lifted.spec) == (lifts == NIL));
}

/* Every other kind of change at once, in a binding that may lack the members for them. */
static void
check_additions(Model original, int index)
{
	Entry require = entry_recall("require", "\"\\u006eew\"", "{ \"n\": 1E+400 }");
	Entry exclude = entry_recall("exclude", "\"old\"", NULL);
	Revision *revision = revision_begin(original.task);
	Binding *binding = binding_at(original, index);
	int64 backfill = (int64) binding->backfill + 1;
	Model revised;
	const Json *added;

	if (binding_entry(binding, ENTRY_REQUIRE, "new") || binding_contradicts(binding, &require))
		return;

	revision_put_back(revision, binding, &require, NULL);
	revision_put_back(revision, binding, &exclude, NULL);
	revision_set_backfill(revision, binding, backfill);
	revision_disable_binding(revision, binding);
	revised = finish(revision, NULL);

	added = find_item(list_at(revised, index, ENTRY_REQUIRE), "new");
	EXPECT("a binding takes entries, a backfill and a disabling at once",
		   added && same_bytes(added->bytes, require.config) &&
			   find_item(list_at(revised, index, ENTRY_EXCLUDE), "old") &&
			   json_is_true(json_get(node_at(revised, index), "disable")) &&
			   binding_at(revised, index)->backfill == (uint32) backfill);
	EXPECT("they change no byte outside the binding",
		   same_outside(original.spec, lappend(NIL, node_at(original, index)), revised.spec,
						lappend(NIL, node_at(revised, index))));

	revision = revision_begin(original.task);
	revision_disable_task(revision);
	revised = finish(revision, NULL);
	EXPECT("a task can be disabled",
		   json_is_true(json_get(json_get(revised.root, "shards"), "disable")) &&
			   !binding_runs(revised.task, binding_at(revised, index)) &&
			   json_equal(original.root, revised.root, "shards"));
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
			   task_follow_binding(other.task, recalled) && binding_label(recalled));
}

/* Is the model seen to change by a space just inside this object? */
static bool
space_matters(Model model, Span object)
{
	static const char space[] = " ";
	Splicer *splicer = splicer_begin(model.spec);

	splice_replace(splicer, (Span){object.start + 1, object.start + 1},
				   (Span){space, space + 1});
	return !revision_changes_nothing(model.spec, splicer_finish(splicer, NULL));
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
	else if (one_in(2))
		check_round_trip(model);
	else if (one_in(2) || parsed->height > CANONICAL_HEIGHT)
		check_additions(model, index);
	else if (one_in(2))
		check_respelling(model, index);
	else
		check_raw_parts(model, index);
}
