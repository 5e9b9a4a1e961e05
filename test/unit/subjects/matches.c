/*
 * matches.c
 *		The bindings of two models are matched one to one, and only for one of three reasons.
 */
#include "postgres.h"

#include "model/model.h"

#include "../subject.h"

/* The surer one comes first. */
typedef enum Reason
{
	SAME_RESOURCE,
	SAME_PATH,
	SHARED_ENTRY,
	NO_REASON
} Reason;

/* A binding of the edited model. */
typedef struct Edited
{
	const char *text;
	const Json *original;
	bool knows_former_path; /* the original's */
	bool holds_entries;		/* likewise */
} Edited;

typedef struct Pair
{
	List *edits;
	const Json *from; /* the edited bindings */
	const Json *to;	  /* the original ones */
} Pair;

static const Json *
source_of(const Json *binding)
{
	const Json *source = json_get(binding, "source");

	return json_is(source, SPAN_OBJECT) ? json_get(source, "name") : source;
}

static const Json *
path_of(const Json *binding)
{
	const Json *path = json_get(json_get(json_get(binding, "resource"), "_meta"), "path");

	return json_is(path, SPAN_ARRAY) && json_count(path) > 0 ? path : NULL;
}

static bool
same_path(const Json *a, const Json *b)
{
	return path_of(a) != NULL && json_equal(path_of(a), path_of(b), NULL);
}

static const Json *
entries_of(const Json *binding, const char *kind)
{
	const Json *list = json_get(json_get(binding, "fields"), kind);

	return list || strcmp(kind, "require") != 0 ? list : entries_of(binding, "include");
}

static bool
share_entry(const Json *a, const Json *b)
{
	static const char *const kinds[] = {"require", "exclude", "groupBy"};

	for (size_t i = 0; i < lengthof(kinds); i++)
	{
		foreach_json(ours, entries_of(a, kinds[i]))
		{
			foreach_json(theirs, entries_of(b, kinds[i]))
			{
				if (ours->key ? json_equal(ours->key, theirs->key, NULL)
							  : json_equal(ours, theirs, NULL))
					return true;
			}
		}
	}
	return false;
}

static bool
is_alone(const Json *bindings, const Json *binding)
{
	int count = 0;

	foreach_json(other, bindings) count +=
		json_equal(source_of(other), source_of(binding), NULL);
	return count == 1;
}

static Reason
reason_for(const Pair *pair, int from_index, int to_index)
{
	const Edited *edit = list_nth(pair->edits, from_index);
	const Json *from = json_item(pair->from, from_index);
	const Json *to = json_item(pair->to, to_index);

	if (!json_equal(source_of(from), source_of(to), NULL))
		return NO_REASON;
	if (json_equal(json_get(from, "resource"), json_get(to, "resource"), "_meta"))
		return SAME_RESOURCE;
	if (same_path(from, to) || (edit->knows_former_path && same_path(edit->original, to)))
		return SAME_PATH;
	if (is_alone(pair->from, from) && is_alone(pair->to, to) &&
		(share_entry(from, to) || (edit->holds_entries && share_entry(edit->original, to))))
		return SHARED_ENTRY;
	return NO_REASON;
}

static const char *
edit_resource(const Json *binding)
{
	const char *table = psprintf("\"table\":%d", chance_below(3));

	if (one_in(3))
		return string_of(bytes_of(respell(json_get(binding, "resource"))));
	if (path_of(binding) != NULL && one_in(2))
		return psprintf("{%s,\"_meta\":{\"path\":%s}}", table,
						string_of(path_of(binding)->bytes));
	return psprintf("{%s%s}", table, one_in(2) ? ",\"_meta\":{\"path\":[\"new\"]}" : "");
}

/* What a user may make of a binding: rename its table, empty its fields, or move it. */
static Edited *
edit_binding(const Json *binding)
{
	const Json *fields = one_in(2) ? json_get(binding, "fields") : NULL;
	const char *resource = edit_resource(binding);
	const char *source = one_in(6) ? "\"acme/a\"" : string_of(source_of(binding)->bytes);
	Edited *edit = palloc_copy(Edited, .text = string_of(binding->bytes), .original = binding);

	if (one_in(5))
		return edit;
	edit->text = psprintf("{\"resource\":%s,\"source\":%s,\"fields\":%s%s}", resource, source,
						  fields ? string_of(fields->bytes) : "{}",
						  one_in(4) ? ",\"disable\":true" : "");
	edit->knows_former_path = one_in(4);
	edit->holds_entries = one_in(3);
	return edit;
}

/* Each binding is edited none to two times, and not all keep their place. */
static TaskModel *
edit_model(Pair *pair, const TaskModel *original)
{
	int count = json_count(pair->to);
	int first = chance_below(count);
	const char *bindings = "";
	List *origins = NIL;
	TaskModel *model;

	for (int i = 0; i < count; i++)
	{
		int index = (first + i) % count;

		for (int copies = one_in(3) ? chance_below(3) : 1; copies > 0; copies--)
		{
			Edited *edit = edit_binding(json_item(pair->to, index));

			bindings = psprintf("%s%s%s", bindings, pair->edits ? "," : "", edit->text);
			pair->edits = lappend(pair->edits, edit);
			origins = lappend(origins, list_nth(original->bindings, index));
		}
	}

	model = task_read(TASK_MATERIALIZATION,
					  text_of_string(psprintf("{\"bindings\":[%s]}", bindings)));
	pair->from = json_get(subject_result(model->spec), "bindings");
	foreach_ptr(Binding, binding, model->bindings)
	{
		const Edited *edit = list_nth(pair->edits, binding->index);
		Binding *origin = list_nth(origins, binding->index);

		binding->former_path = edit->knows_former_path ? origin->path : NO_SPAN;
		binding->held = edit->holds_entries ? binding_entries(origin) : NIL;
	}
	return model;
}

void
check_matches(const text *input, Json *parsed)
{
	Pair pair = {.to = json_get(parsed, "bindings")};
	const TaskModel *original = task_read(TASK_MATERIALIZATION, input);
	const TaskModel *edited = edit_model(&pair, original);
	Binding **matches = task_match_bindings(edited, original);
	Binding **own = task_match_bindings(original, original);
	Reason *taken_for = palloc(sizeof(Reason) * json_count(pair.to));

	foreach_ptr(const Binding, binding, original->bindings)
	{
		EXPECT("in its own model, a binding is itself", own[binding->index] == binding);
		taken_for[binding->index] = NO_REASON;
	}

	for (int i = 0; i < json_count(pair.from); i++)
	{
		if (matches[i] == NULL)
			continue;
		EXPECT("no binding is matched twice", taken_for[matches[i]->index] == NO_REASON);
		taken_for[matches[i]->index] = reason_for(&pair, i, matches[i]->index);
		EXPECT("an unrelated table is never a match",
			   taken_for[matches[i]->index] != NO_REASON);
	}

	/* Two bindings that have a reason are matched, unless one has a match at least as sure. */
	for (int i = 0; i < json_count(pair.from); i++)
	{
		Reason ours = matches[i] ? taken_for[matches[i]->index] : NO_REASON;

		for (int j = 0; j < json_count(pair.to); j++)
		{
			Reason reason = reason_for(&pair, i, j);
			bool is_served = ours <= reason || taken_for[j] <= reason;

			if (reason == SAME_RESOURCE)
				EXPECT("a binding is matched by its resource", is_served);
			else if (reason == SAME_PATH)
				EXPECT("or else by its path", is_served);
			else if (reason == SHARED_ENTRY)
				EXPECT("or else as its source's only one, by a shared entry", is_served);
		}
	}
}
