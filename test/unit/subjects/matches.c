/*
 * matches.c
 *		The bindings of two models are matched one to one, and only by resource or by path.
 */
#include "postgres.h"

#include "model/binding.h"
#include "model/task.h"

#include "../subject.h"

/* The surer one comes first. */
typedef enum Reason
{
	SAME_PATH_AND_RESOURCE,
	SAME_PATH,
	SAME_RESOURCE,
	NO_REASON
} Reason;

typedef Reason (*Judge)(const Json *from, const Json *to);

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

/* Do both write the same table now? */
static Reason
reason_for_table(const Json *from, const Json *to)
{
	if (!json_equal(source_of(from), source_of(to), NULL))
		return NO_REASON;
	if (!json_equal(json_get(from, "resource"), json_get(to, "resource"), "_meta"))
		return NO_REASON;
	return SAME_RESOURCE;
}

/* Is one a copy of the other? */
static Reason
reason_for_copy(const Json *from, const Json *to)
{
	Reason reason = reason_for_table(from, to);

	if (!json_equal(source_of(from), source_of(to), NULL) || !same_path(from, to))
		return reason;
	return reason == SAME_RESOURCE ? SAME_PATH_AND_RESOURCE : SAME_PATH;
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
static const char *
edit_binding(const Json *binding)
{
	const Json *fields = one_in(2) ? json_get(binding, "fields") : NULL;
	const char *resource = edit_resource(binding);
	const char *source = one_in(6) ? "\"acme/a\"" : string_of(source_of(binding)->bytes);

	if (one_in(5))
		return string_of(binding->bytes);
	return psprintf("{\"resource\":%s,\"source\":%s,\"fields\":%s%s}", resource, source,
					fields ? string_of(fields->bytes) : "{}",
					one_in(4) ? ",\"disable\":true" : "");
}

/* Each binding is edited none to two times, and not all keep their place. */
static text *
edit_model(const Json *originals)
{
	int count = json_count(originals);
	int first = chance_below(count);
	const char *bindings = "";

	for (int i = 0; i < count; i++)
	{
		const Json *original = json_item(originals, (first + i) % count);

		for (int copies = one_in(3) ? chance_below(3) : 1; copies > 0; copies--)
			bindings =
				psprintf("%s%s%s", bindings, *bindings ? "," : "", edit_binding(original));
	}
	return text_of_string(psprintf("{\"bindings\":[%s]}", bindings));
}

static void
judge_matches(const Json *from, const Json *to, Binding **matches, Judge judge)
{
	Reason *taken_for = palloc(sizeof(Reason) * json_count(to));

	for (int j = 0; j < json_count(to); j++)
		taken_for[j] = NO_REASON;

	for (int i = 0; i < json_count(from); i++)
	{
		int j;

		if (matches[i] == NULL)
			continue;
		j = matches[i]->index;
		EXPECT("no binding is matched twice", taken_for[j] == NO_REASON);
		taken_for[j] = judge(json_item(from, i), json_item(to, j));
		EXPECT("an unrelated table is never a match", taken_for[j] != NO_REASON);
	}

	/* Two bindings that have a reason are matched, unless one has a match at least as sure. */
	for (int i = 0; i < json_count(from); i++)
	{
		Reason ours = matches[i] ? taken_for[matches[i]->index] : NO_REASON;

		for (int j = 0; j < json_count(to); j++)
		{
			Reason reason = judge(json_item(from, i), json_item(to, j));
			bool is_served = ours <= reason || taken_for[j] <= reason;

			if (reason == SAME_PATH_AND_RESOURCE)
				EXPECT("a copy is matched by its path and its resource", is_served);
			else if (reason == SAME_PATH)
				EXPECT("or else by its path", is_served);
			else if (reason == SAME_RESOURCE)
				EXPECT("a binding is matched by its resource", is_served);
		}
	}
}

void
check_matches(const text *input, Json *parsed)
{
	const Json *to = json_get(parsed, "bindings");
	const TaskModel *original = task_read(TASK_MATERIALIZATION, input);
	const TaskModel *edited = task_read(TASK_MATERIALIZATION, edit_model(to));
	const Json *from = json_get(subject_result(edited->spec), "bindings");
	Binding **own = task_match_bindings(original, original);

	foreach_ptr(const Binding, binding, original->bindings)
		EXPECT("in its own model, a binding is itself", own[binding->index] == binding);

	judge_matches(from, to, task_match_bindings(edited, original), reason_for_table);
	judge_matches(from, to, task_match_copies(edited, original), reason_for_copy);
}
