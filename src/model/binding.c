/*
 * binding.c
 *		Telling which binding of one model is which of another.
 *
 * A binding has two names.  Its resource, without _meta, says which table it writes now.  Its
 * _meta.path, which the agent adds, says which table it wrote when it was last published: an
 * edit of the resource leaves the old path in a draft, and a file in git often has none.
 *
 * A materialization's bindings are matched among those of the same collection.  A capture's
 * binding may change its target, and is matched as a discover does it: by its path, and by its
 * resource only where either side has no path.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/builtins.h"

#include "model/binding.h"
#include "model/task.h"

typedef enum KeyKind
{
	BY_RESOURCE,
	BY_RESOURCE_IF_PATHLESS,
	BY_PATH,
	BY_PATH_AND_RESOURCE,
	KEY_KINDS
} KeyKind;

/* Bindings in the model's order. */
typedef struct Queue
{
	List *bindings;
	int next; /* all before this one have been matched */
} Queue;

/* The bindings that share a key.  A resource may be bound again if all but one are disabled. */
typedef struct Bucket
{
	Queue enabled;
	Queue disabled;
} Bucket;

typedef struct BindingIndex
{
	const TaskModel *task;
	NameMap *buckets[KEY_KINDS]; /* each built on first use */
	NameMap *last_at_path;		 /* likewise */
	bool *matched;				 /* by the binding's index */
	StringInfoData key;
} BindingIndex;

/* An index of a model's bindings, in which none has been matched yet. */
static BindingIndex *
create_index(const TaskModel *task)
{
	BindingIndex *index =
		palloc_copy(BindingIndex, .task = task,
					.matched = palloc0(sizeof(bool) * list_length(task->bindings)));

	initStringInfo(&index->key);
	return index;
}

/* The model's own index, for lookups that mark no binding as matched. */
static BindingIndex *
index_of(TaskModel *task)
{
	if (task->index == NULL)
		task->index = create_index(task);
	return task->index;
}

/*
 * A binding's hash key of this kind, or NULL if that needs a path and it has none.  The result
 * lasts until the next call.
 */
static const char *
make_key(BindingIndex *index, Binding *binding, KeyKind kind)
{
	resetStringInfo(&index->key);
	if (kind == BY_PATH || kind == BY_PATH_AND_RESOURCE)
	{
		if (!binding_has_path(binding))
			return NULL;
		canonical_append(&index->key, binding->path, NULL);
	}
	if (kind != BY_PATH)
		canonical_append(&index->key, binding->resource, "_meta");
	if (index->task->kind == TASK_MATERIALIZATION)
		appendStringInfoString(&index->key, binding_collection(binding));
	return index->key.data;
}

/* Groups the model's bindings into a Bucket for each key of this kind. */
static NameMap *
fill_buckets(BindingIndex *index, KeyKind kind)
{
	NameMap *buckets = name_map_create();

	foreach_ptr(Binding, binding, index->task->bindings)
	{
		const char *key;
		Bucket *bucket;
		Queue *queue;

		CHECK_FOR_INTERRUPTS();
		if (kind == BY_RESOURCE_IF_PATHLESS && binding_has_path(binding))
			continue;
		key = make_key(index, binding, kind);
		if (key == NULL)
			continue;

		bucket = name_map_get(buckets, key);
		if (bucket == NULL)
		{
			bucket = palloc0(sizeof(Bucket));
			name_map_put(buckets, pstrdup(key), bucket);
		}
		queue = binding->disabled ? &bucket->disabled : &bucket->enabled;
		queue->bindings = lappend(queue->bindings, binding);
	}
	return buckets;
}

/* The first binding of the queue that has not been matched, or NULL. */
static Binding *
first_unmatched(const BindingIndex *index, Queue *queue)
{
	for (; queue->next < list_length(queue->bindings); queue->next++)
	{
		Binding *binding = list_nth(queue->bindings, queue->next);

		if (!index->matched[binding->index])
			return binding;
	}
	return NULL;
}

/* The bindings with the same key as "like", or NULL if there is none. */
static Bucket *
find_bucket(BindingIndex *index, Binding *like, KeyKind kind)
{
	const char *key;

	if (index->buckets[kind] == NULL)
		index->buckets[kind] = fill_buckets(index, kind);
	key = make_key(index, like, kind);
	return key ? name_map_get(index->buckets[kind], key) : NULL;
}

/* Has another binding of the model the same path as this one? */
static bool
shares_path(BindingIndex *index, Binding *binding)
{
	const Bucket *bucket = find_bucket(index, binding, BY_PATH);

	if (bucket == NULL)
		return false;
	return list_length(bucket->enabled.bindings) + list_length(bucket->disabled.bindings) > 1;
}

/*
 * The first unmatched binding with the same key as "like", or NULL.  A disabled "like" prefers
 * a disabled binding, and an enabled one an enabled binding.
 */
static Binding *
look_up(BindingIndex *index, Binding *like, KeyKind kind)
{
	Bucket *bucket = find_bucket(index, like, kind);
	Binding *enabled;
	Binding *disabled;

	if (bucket == NULL)
		return NULL;

	enabled = first_unmatched(index, &bucket->enabled);
	disabled = first_unmatched(index, &bucket->disabled);
	if (like->disabled && disabled != NULL)
		return disabled;
	return enabled != NULL ? enabled : disabled;
}

/* The ways to look for a binding among those that have not been matched. */
typedef Binding *(*Finder)(BindingIndex *index, Binding *like);

/*
 * The binding at the same position, if its resource, collection and "disable" are unchanged.
 * That is true of most bindings from one model to the next, and needs no hashing.
 */
static Binding *
find_in_place(BindingIndex *index, Binding *like)
{
	Binding *there;

	if (like->index >= list_length(index->task->bindings))
		return NULL;
	there = list_nth(index->task->bindings, like->index);
	if (there->disabled != like->disabled || !span_same_bytes(there->resource, like->resource))
		return NULL;
	return span_same_bytes(there->collection, like->collection) ? there : NULL;
}

static Binding *
find_by_resource(BindingIndex *index, Binding *like)
{
	return look_up(index, like, BY_RESOURCE);
}

static Binding *
find_by_path(BindingIndex *index, Binding *like)
{
	return look_up(index, like, BY_PATH);
}

static Binding *
find_by_both(BindingIndex *index, Binding *like)
{
	return look_up(index, like, BY_PATH_AND_RESOURCE);
}

/* Matches as Flow's discover does: by path, or by resource where either side has no path. */
static Binding *
find_as_discover(BindingIndex *index, Binding *like)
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
	if (task->kind == TASK_CAPTURE)
		return find_as_discover(index_of(task), like);

	found = find_by_both(index_of(task), like);
	if (found == NULL)
		found = find_by_path(index_of(task), like);
	return found ? found : find_by_resource(index_of(task), like);
}

/*
 * The binding that the agent finds for a drafted path, which is the last one with that path, of
 * any collection.  NULL if there is none.
 */
Binding *
task_binding_at_path(TaskModel *task, Span path)
{
	BindingIndex *index = index_of(task);

	if (path.start == NULL)
		return NULL;
	if (index->last_at_path == NULL)
	{
		index->last_at_path = name_map_create();
		foreach_ptr(Binding, binding, task->bindings)
			name_map_put(index->last_at_path, canonical_text(binding->path, NULL), binding);
	}
	return name_map_get(index->last_at_path, canonical_text(path, NULL));
}

/* A binding in no model, with the same collection, and the same resource but for its _meta. */
static Binding *
without_meta(Binding *binding)
{
	text *resource = cstring_to_text(span_to_cstring(binding->resource));
	Splicer *splicer = splicer_begin(resource);

	splice_remove_member(splicer, span_of_text(resource), "_meta");
	return binding_recall(binding_collection(binding),
						  span_to_cstring(span_of_text(splicer_finish(splicer))));
}

/*
 * Each binding of the model, by its index, as flowrules can remember it.  One whose path another
 * shares, as a pasted binding does, is remembered by its resource alone.
 */
Binding **
task_without_shared_paths(TaskModel *task)
{
	Binding **bindings = palloc(sizeof(Binding *) * list_length(task->bindings));

	foreach_ptr(Binding, binding, task->bindings)
	{
		bindings[binding->index] = binding;
		if (shares_path(index_of(task), binding))
			bindings[binding->index] = without_meta(binding);
	}
	return bindings;
}

/*
 * For each binding of "from", by its index, its match in "to" or NULL.  Each finder is tried on
 * all bindings before the next, so that a surer match comes first.  The finders end with NULL.
 */
static Binding **
match_bindings(const TaskModel *from, const TaskModel *to, const Finder *finders)
{
	Binding **matches = palloc0(sizeof(Binding *) * list_length(from->bindings));
	BindingIndex *index;
	int left;

	if (to == NULL)
		return matches;

	index = create_index(to);
	left = Min(list_length(from->bindings), list_length(to->bindings));
	for (; *finders != NULL && left > 0; finders++)
	{
		foreach_ptr(Binding, like, from->bindings)
		{
			Binding *found;

			if (matches[like->index] != NULL)
				continue;
			found = (*finders)(index, like);
			if (found == NULL)
				continue;
			Assert(!index->matched[found->index]);
			matches[like->index] = found;
			index->matched[found->index] = true;
			left--;
		}
	}
	return matches;
}

/*
 * For each binding of "from", by its index, the one of "to" for the same resource, or NULL.  No
 * binding is matched twice.  "to" may be NULL.
 */
Binding **
task_match_bindings(const TaskModel *from, const TaskModel *to)
{
	static const Finder of_capture[] = {find_in_place, find_as_discover, NULL};
	static const Finder of_materialization[] = {find_in_place, find_by_resource, NULL};

	return match_bindings(from, to,
						  from->kind == TASK_CAPTURE ? of_capture : of_materialization);
}

/*
 * Like task_match_bindings(), but finds the binding that each was copied from.  This goes by
 * the path first, so it follows a binding whose table has been renamed since.
 */
Binding **
task_match_copies(const TaskModel *copies, const TaskModel *originals)
{
	static const Finder finders[] = {find_in_place, find_by_both, find_by_path,
									 find_by_resource, NULL};

	return match_bindings(copies, originals, finders);
}
