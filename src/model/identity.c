/*
 * identity.c
 *		Telling which binding of one model is which of another.
 *
 * A binding is identified by resource._meta.path, which the agent adds.  Files that users keep
 * in git lack it, so when either side has no path, the resource without _meta decides.  A
 * materialization's binding must also read the same collection; a capture's may change its
 * target.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "json/json.h"
#include "model/task.h"

#define MAX_LABEL_BYTES 200

typedef enum KeyKind
{
	BY_PATH,
	BY_RESOURCE,
	KEY_KINDS
} KeyKind;

typedef struct Identity
{
	const char *collection;
	Binding *next[KEY_KINDS]; /* the next binding in its chain */
} Identity;

/*
 * The bindings that share a key, chained in the model's order by whether they are disabled and
 * whether they have a path.  However many there are, the head of a chain is the answer.
 */
typedef struct Twins
{
	Binding *heads[2][2];
} Twins;

static Identity *
identity_of(Binding *binding)
{
	if (binding->identity == NULL)
	{
		binding->identity = palloc0(sizeof(Identity));
		binding->identity->collection = span_string(binding->collection);
	}
	return binding->identity;
}

/* A binding that flowrules remembers, to look for in a materialization. */
Binding *
binding_recall(const char *collection, const char *resource)
{
	Binding *binding = palloc0(sizeof(Binding));
	Span span = span_of_cstring(resource);

	binding_read_resource(binding, &(SpanCursor){.value = span, .end = span.end});
	binding->index = -1;
	identity_of(binding)->collection = collection;
	return binding;
}

const char *
binding_collection(Binding *binding)
{
	return identity_of(binding)->collection;
}

bool
binding_has_path(const Binding *binding)
{
	return binding->path.start != NULL;
}

/* The parts of the resource path, as C strings. */
List *
binding_path(const Binding *binding)
{
	List *parts = NIL;

	foreach_item(part, binding->path)
	{
		char *name = span_string(part.value);

		parts = lappend(parts, name ? name : span_to_cstring(part.value));
	}
	return parts;
}

static void
append_part(StringInfo label, Span part)
{
	char *name = span_string(part);

	if (name == NULL)
		return;
	appendStringInfo(label, "%s%s", label->len > 0 ? "." : "", name);
	pfree(name);
}

/* What to call the binding in a sentence. */
char *
binding_label(const Binding *binding)
{
	Span stream = span_member(binding->resource, "stream");
	StringInfoData label;
	int length = MAX_LABEL_BYTES;
	char *clipped;

	/* Without a path, the resource's own strings are the nearest thing to one. */
	initStringInfo(&label);
	if (!binding_has_path(binding) && span_kind(stream) == SPAN_STRING)
		append_part(&label, stream);
	else
	{
		foreach_item(part, binding_has_path(binding) ? binding->path : binding->resource)
			append_part(&label, part.value);
	}

	/* Cut between characters, not inside one. */
	while (length > 0 && length < label.len && (label.data[length] & 0xC0) == 0x80)
		length--;
	clipped = psprintf("%.*s%s", length, label.data, length < label.len ? "..." : "");
	pfree(label.data);
	return clipped;
}

/* The result lasts until the next call. */
static const char *
make_key(Task *task, Binding *binding, KeyKind kind)
{
	if (task->key == NULL)
		task->key = makeStringInfo();

	resetStringInfo(task->key);
	if (kind == BY_PATH)
		canonical_append(task->key, binding->path, NULL);
	else
		canonical_append(task->key, binding->resource, "_meta");
	if (task->kind == TASK_MATERIALIZATION)
		appendStringInfoString(task->key, binding_collection(binding));
	return task->key->data;
}

static NameMap *
build_index(Task *task, KeyKind kind)
{
	NameMap *index = name_map_create();

	/* Backwards, so that each chain comes out in the model's order. */
	for (int i = list_length(task->bindings) - 1; i >= 0; i--)
	{
		Binding *binding = list_nth(task->bindings, i);
		Twins *twins;
		Binding **head;

		CHECK_FOR_INTERRUPTS();
		if (kind == BY_PATH && !binding_has_path(binding))
			continue;
		if ((twins = name_map_get(index, make_key(task, binding, kind))) == NULL)
		{
			twins = palloc0(sizeof(Twins));
			name_map_put(index, pstrdup(task->key->data), twins);
		}
		head = &twins->heads[binding->disabled][binding_has_path(binding)];
		identity_of(binding)->next[kind] = *head;
		*head = binding;
	}
	return index;
}

static Binding *
first_unpaired(Binding **head, KeyKind kind)
{
	while (*head != NULL && (*head)->paired)
		*head = (*head)->identity->next[kind];
	return *head;
}

static Binding *
first_twin(Twins *twins, KeyKind kind, bool disabled, bool pathless_only)
{
	Binding *pathless = first_unpaired(&twins->heads[disabled][false], kind);
	Binding *other = pathless_only ? NULL : first_unpaired(&twins->heads[disabled][true], kind);

	return pathless == NULL || (other != NULL && other->index < pathless->index) ? other
																				 : pathless;
}

/*
 * The unpaired binding that has like's key.  A resource may be bound more than once if all but
 * one are disabled, so one that is disabled, or not, just as "like" is comes first.
 */
static Binding *
look_up(Task *task, Binding *like, KeyKind kind, bool pathless_only)
{
	NameMap **index = kind == BY_PATH ? &task->by_path : &task->by_resource;
	Twins *twins;
	Binding *found;

	if (*index == NULL)
		*index = build_index(task, kind);
	if ((twins = name_map_get(*index, make_key(task, like, kind))) == NULL)
		return NULL;

	found = first_twin(twins, kind, like->disabled, pathless_only);
	return found ? found : first_twin(twins, kind, !like->disabled, pathless_only);
}

/* Most bindings keep their place and their text from one model to the next. */
static Binding *
find_in_place(const Task *task, const Binding *like)
{
	Binding *candidate;

	if (like->index < 0 || like->index >= list_length(task->bindings))
		return NULL;

	candidate = list_nth(task->bindings, like->index);
	if (!candidate->paired && candidate->disabled == like->disabled &&
		span_same_bytes(candidate->resource, like->resource) &&
		span_same_bytes(candidate->collection, like->collection))
		return candidate;
	return NULL;
}

/* The task's binding that has the identity of "like", or NULL.  The task may be NULL. */
Binding *
task_find_binding(Task *task, Binding *like)
{
	Binding *found;

	if (task == NULL)
		return NULL;
	if ((found = find_in_place(task, like)) != NULL)
		return found;
	if (!binding_has_path(like))
		return look_up(task, like, BY_RESOURCE, false);
	if ((found = look_up(task, like, BY_PATH, false)) != NULL)
		return found;
	return task->any_pathless ? look_up(task, like, BY_RESOURCE, true) : NULL;
}

/*
 * The same, between a draft and the model that was committed from it.  A user who edits a
 * resource leaves its old path in the draft, and the agent then writes the new one.
 */
Binding *
task_follow_binding(Task *task, Binding *like)
{
	Binding *found = task_find_binding(task, like);

	return found != NULL || task == NULL ? found : look_up(task, like, BY_RESOURCE, false);
}

/* Finds a binding and marks it as paired, so that it is not found again. */
Binding *
task_pair_binding(Task *task, Binding *like)
{
	Binding *found = task_find_binding(task, like);

	if (found != NULL)
		found->paired = true;
	return found;
}

void
task_unpair_bindings(Task *task)
{
	ListCell *cell;

	foreach(cell, task->bindings)
		((Binding *) lfirst(cell))->paired = false;
	task->by_path = task->by_resource = NULL;
}
