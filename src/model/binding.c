/*
 * binding.c
 *		Telling which binding of one model is which of another.
 *
 * The agent goes by resource._meta.path, which it adds itself.  But files that users keep in git
 * lack that path or have a stale one, and an edit of the resource leaves the old one in a draft.
 * So a materialization's binding is matched among those of the same collection:
 *
 *	1. by its resource without _meta;
 *	2. else by its path;
 *	3. else, if each model has only one, and they share an entry, with that one.
 *
 * A capture's binding may change its target.  It is matched as a discover does it, by its path,
 * and by its resource only where either side has no path.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "model/model.h"

typedef enum KeyKind
{
	BY_RESOURCE,
	BY_RESOURCE_IF_PATHLESS,
	BY_PATH,
	BY_PATH_ALONE,
	BY_FORMER_PATH, /* looks among the keys of BY_PATH */
	BY_COLLECTION,
	KEY_KINDS
} KeyKind;

/*
 * The bindings that share a key, in the model's order, enabled and disabled.  A resource may be
 * bound more than once if all but one are disabled.
 */
typedef struct Twins
{
	List *bindings[2];
	int taken[2]; /* how many, from the start, are known to be */
} Twins;

typedef struct BindingIndex
{
	const TaskModel *task;
	NameMap *twins[KEY_KINDS]; /* each built on first use */
	bool *taken;			   /* by the binding's index: it has been matched */
	bool has_keys[KEY_KINDS];
	StringInfoData key;
} BindingIndex;

static BindingIndex *
create_index(const TaskModel *task)
{
	BindingIndex *index =
		palloc_copy(BindingIndex, .task = task,
					.taken = palloc0(sizeof(bool) * list_length(task->bindings)));

	initStringInfo(&index->key);
	return index;
}

/* NULL if the binding has no such key.  The result lasts until the next call. */
static const char *
make_key(BindingIndex *index, Binding *binding, KeyKind kind)
{
	Span path = kind == BY_FORMER_PATH ? binding->former_path : binding->path;

	resetStringInfo(&index->key);
	if (kind == BY_RESOURCE || kind == BY_RESOURCE_IF_PATHLESS)
		canonical_append(&index->key, binding->resource, "_meta");
	else if (kind != BY_COLLECTION && path.start == NULL)
		return NULL;
	else if (kind != BY_COLLECTION)
		canonical_append(&index->key, path, NULL);

	if (index->task->kind == TASK_MATERIALIZATION && kind != BY_PATH_ALONE)
		appendStringInfoString(&index->key, binding_collection(binding));
	return index->key.data;
}

static NameMap *
group_twins(BindingIndex *index, KeyKind kind)
{
	NameMap *by_key = name_map_create();

	foreach_ptr(Binding, binding, index->task->bindings)
	{
		const char *key;
		Twins *twins;

		CHECK_FOR_INTERRUPTS();
		if ((kind == BY_RESOURCE_IF_PATHLESS && binding_has_path(binding)) ||
			(key = make_key(index, binding, kind)) == NULL)
			continue;
		index->has_keys[kind] = true;
		if ((twins = name_map_get(by_key, key)) == NULL)
			name_map_put(by_key, pstrdup(key), twins = palloc0(sizeof(Twins)));
		twins->bindings[binding->disabled] =
			lappend(twins->bindings[binding->disabled], binding);
	}
	return by_key;
}

static Twins *
find_twins(BindingIndex *index, Binding *like, KeyKind kind)
{
	KeyKind among = kind == BY_FORMER_PATH ? BY_PATH : kind;
	const char *key;

	if (index->twins[among] == NULL)
		index->twins[among] = group_twins(index, among);
	key = index->has_keys[among] ? make_key(index, like, kind) : NULL;
	return key ? name_map_get(index->twins[among], key) : NULL;
}

static Binding *
first_free(const BindingIndex *index, Twins *twins, bool disabled)
{
	for (; twins->taken[disabled] < list_length(twins->bindings[disabled]);
		 twins->taken[disabled]++)
	{
		Binding *binding = list_nth(twins->bindings[disabled], twins->taken[disabled]);

		if (!index->taken[binding->index])
			return binding;
	}
	return NULL;
}

/* The first unmatched binding with like's key; one that is disabled, or not, just as it is. */
static Binding *
look_up(BindingIndex *index, Binding *like, KeyKind kind)
{
	Twins *twins = find_twins(index, like, kind);
	Binding *found = twins ? first_free(index, twins, like->disabled) : NULL;

	return found || !twins ? found : first_free(index, twins, !like->disabled);
}

static Binding *
look_up_in_capture(BindingIndex *index, Binding *like)
{
	Binding *found = look_up(index, like, binding_has_path(like) ? BY_PATH : BY_RESOURCE);

	return found ? found : look_up(index, like, BY_RESOURCE_IF_PATHLESS);
}

/* The binding that is the same as one that flowrules remembers, or NULL.  The task may be NULL. */
Binding *
task_find_binding(TaskModel *task, Binding *like)
{
	Binding *found;

	if (task == NULL)
		return NULL;
	if (task->index == NULL)
		task->index = create_index(task);
	if (task->kind == TASK_CAPTURE)
		return look_up_in_capture(task->index, like);

	found = look_up(task->index, like, BY_RESOURCE);
	return found ? found : look_up(task->index, like, BY_PATH);
}

/* The agent also deletes the exclusions of a binding that has moved to another collection. */
Binding *
task_find_moved(TaskModel *task, Binding *like)
{
	return task_find_binding(task, like) ? NULL : look_up(task->index, like, BY_PATH_ALONE);
}

/* Most bindings keep their place and their text from one model to the next. */
static Binding *
find_in_place(const TaskModel *task, const Binding *like)
{
	Binding *there = like->index < list_length(task->bindings)
						 ? list_nth(task->bindings, like->index)
						 : NULL;

	if (there != NULL && there->disabled == like->disabled &&
		span_same_bytes(there->resource, like->resource) &&
		span_same_bytes(there->collection, like->collection))
		return there;
	return NULL;
}

static bool
has_any_entry(Binding *binding, const List *entries)
{
	foreach_ptr(const Entry, entry, entries)
	{
		if (binding_entry(binding, entry->kind, entry->field) != NULL)
			return true;
	}
	return false;
}

static bool
is_alone(BindingIndex *index, Binding *binding)
{
	const Twins *twins = find_twins(index, binding, BY_COLLECTION);

	return list_length(twins->bindings[false]) + list_length(twins->bindings[true]) == 1;
}

/* An unrelated table must not inherit a requirement. */
static Binding *
look_up_renamed(BindingIndex *from, BindingIndex *to, Binding *like)
{
	Binding *found = look_up(to, like, BY_COLLECTION);

	if (found != NULL && is_alone(from, like) && is_alone(to, found) &&
		(has_any_entry(like, binding_entries(found)) || has_any_entry(like, found->held) ||
		 has_any_entry(found, like->held)))
		return found;
	return NULL;
}

typedef enum Pass
{
	PASS_IN_PLACE,
	PASS_RESOURCE,
	PASS_FORMER_PATH,
	PASS_PATH,
	PASS_RENAMED,
	PASSES
} Pass;

static Binding *
match_in_pass(BindingIndex *from, BindingIndex *to, Binding *like, Pass pass)
{
	if (pass == PASS_IN_PLACE)
		return find_in_place(to->task, like);
	if (to->task->kind == TASK_CAPTURE)
		return pass == PASS_RESOURCE ? look_up_in_capture(to, like) : NULL;
	if (pass == PASS_RENAMED)
		return look_up_renamed(from, to, like);
	return look_up(to, like,
				   pass == PASS_RESOURCE ? BY_RESOURCE
				   : pass == PASS_PATH	 ? BY_PATH
										 : BY_FORMER_PATH);
}

/*
 * For each binding of "from", by its index, the same one in "to" or NULL.  No binding is matched
 * twice, and a surer match comes first.  "to" may be NULL.
 */
Binding **
task_match_bindings(const TaskModel *from, const TaskModel *to)
{
	Binding **matches = palloc0(sizeof(Binding *) * list_length(from->bindings));
	BindingIndex *from_index = create_index(from);
	BindingIndex *to_index = to ? create_index(to) : NULL;
	int left = to ? Min(list_length(from->bindings), list_length(to->bindings)) : 0;

	for (Pass pass = 0; pass < PASSES && left > 0; pass++)
	{
		foreach_ptr(Binding, like, from->bindings)
		{
			Binding *found =
				matches[like->index] ? NULL : match_in_pass(from_index, to_index, like, pass);

			if (found == NULL)
				continue;
			Assert(!to_index->taken[found->index]);
			matches[like->index] = found;
			to_index->taken[found->index] = true;
			left--;
		}
	}
	return matches;
}
