/*
 * collection.c
 *		What holds of any collection's predicted fields.
 */
#include "postgres.h"

#include "model/built.h"
#include "model/collection.h"
#include "model/task.h"

#include "../subject.h"

typedef struct Question
{
	Span model;
	Inference inference;
	Span given;
	List *pointers;
	Prediction *answer; /* NULL after a refusal */
} Question;

static void
ask(void *arg)
{
	Question *question = arg;

	question->answer = fields_predict(question->model, question->inference, question->given,
									  question->pointers, &(int64){0}, CurrentMemoryContext);
}

static Prediction *
predict(const text *model, Inference inference, Span given)
{
	Question question = {span_of_text(model), inference, given, NIL, NULL};

	subject_attempt(ask, &question);
	return question.answer;
}

static bool
has_field(const Prediction *prediction, const char *name)
{
	List *names = prediction->names;

	for (int i = 0; i < list_length(names); i++)
	{
		if (strcmp(list_nth(names, i), name) == 0)
			return true;
	}
	return false;
}

/* Has the second every field of the first, but for those that these projections name? */
static bool
is_within(const Prediction *part, const Prediction *whole, const Json *projections)
{
	List *names = part->names;

	for (int i = 0; i < list_length(names); i++)
	{
		if (!json_get(projections, list_nth(names, i)) && !has_field(whole, list_nth(names, i)))
			return false;
	}
	return true;
}

static bool
same_fields(const Prediction *a, const Prediction *b, const Json *projections)
{
	return a && b ? is_within(a, b, projections) && is_within(b, a, projections) : a == b;
}

static void
check_look_ups(const Prediction *prediction)
{
	List *names = prediction->names;

	for (int i = 0; i < list_length(names); i++)
	{
		const char *name = list_nth(names, i);

		EXPECT("fields are sorted and distinct",
			   i == 0 || strcmp(list_nth(names, i - 1), name) < 0);
		EXPECT("a listed field is not absent, and has a pointer",
			   projection_named(prediction->fields, name).status != PROJECTION_ABSENT &&
				   projection_named(prediction->fields, name).pointer);
	}
	EXPECT("a name that is not listed is absent, and no location",
		   projection_named(prediction->fields, "\xFF").status == PROJECTION_ABSENT &&
			   !projection_named(prediction->fields, "\xFF").pointer &&
			   !projection_named(prediction->fields, "\xFF").is_location);
}

/* Flow's own projections are usable whatever the schema says, so they are left out. */
static void
check_admitted(const text *input, const Json *model, const Prediction *prediction)
{
	Question question = {span_of_text(input), INFERENCE_AS_HELD, NO_SPAN, NIL, NULL};

	foreach_json(projection, json_get(model, "projections"))
	{
		const char *name = projection->key->string;
		const char *pointer = projection->string;
		Projection predicted = projection_named(prediction->fields, name);

		if (json_get(json_get(model, "projections"), name) != projection || pointer == NULL ||
			pointer[0] == '\0' || strncmp(pointer, "/_meta/", strlen("/_meta/")) == 0)
			continue;

		question.pointers = lappend(NIL, (void *) pointer);
		question.answer = NULL;
		subject_attempt(ask, &question);
		if (question.answer != NULL)
			EXPECT("a projection keeps its pointer, and is usable if that admits a value",
				   predicted.pointer != NULL && strcmp(predicted.pointer, pointer) == 0 &&
					   name_set_has(question.answer->admitted, pointer) ==
						   (predicted.status == PROJECTION_USABLE));
	}
}

static void
check_certain_fields(const Json *model, const Prediction *prediction, Inference inference)
{
	const Json *projections = json_get(model, "projections");
	bool renames_document = false;
	bool renames_clock = false;

	foreach_json(projection, projections)
	{
		const Json *pointer =
			projection->string ? projection : json_get(projection, "location");

		if (json_get(projections, projection->key->string) != projection)
			continue;
		renames_document |= strcmp(pointer->string, "") == 0;
		renames_clock |= strcmp(pointer->string, "/_meta/uuid/date-time") == 0;
		if (inference == INFERENCE_AS_HELD || json_is_true(json_get(projection, "partition")))
			EXPECT("a projection is a field, and a partition stays one",
				   has_field(prediction, projection->key->string));
	}
	foreach_json(pointer, json_get(model, "key"))
		EXPECT("a key is a field", has_field(prediction, pointer->string + 1));
	EXPECT("Flow's own fields are there, unless a projection renames them",
		   has_field(prediction, "_meta/flow_truncated") &&
			   (renames_document || has_field(prediction, "flow_document")) &&
			   (renames_clock || has_field(prediction, "flow_published_at")));
}

/* Only a schema that combines nothing is sure to keep the names that it declares. */
static void
check_declared_fields(const Json *schema, const Prediction *prediction)
{
	const Json *properties = json_get(schema, "properties");
	const Json *required = json_get(schema, "required");

	if (json_count(schema) != (properties != NULL) + (required != NULL))
		return;

	for (int i = 0; i < json_count(properties) + json_count(required); i++)
	{
		const char *name = i < json_count(properties)
							   ? json_item(properties, i)->key->string
							   : json_item(required, i - json_count(properties))->string;

		if (name[0] != '\0' && strpbrk(name, "~/") == NULL &&
			strcmp(name, "flow_document") != 0)
			EXPECT("a declared name is a field and a location, whatever its type or projection",
				   has_field(prediction, name) &&
					   projection_named(prediction->fields, name).is_location);
	}
}

static void
check_reset(const text *input, const Json *model, const Prediction *after_reset)
{
	const Json *schema = json_get(model, "schema");
	const Json *inferred =
		json_get(json_get(json_get(model, "readSchema"), "$defs"), "flow://inferred-schema");

	if (schema != NULL && schema->kind != SPAN_NULL)
	{
		Prediction *now = predict(input, INFERENCE_AS_HELD, NO_SPAN);

		EXPECT("without inference, a reset takes away nothing but projections",
			   now && is_within(after_reset, now, NULL) &&
				   is_within(now, after_reset, json_get(model, "projections")));
	}
	else if (inferred != NULL && collection_read(input)->uses_inference)
	{
		char *emptied = psprintf(
			"%sfalse%s", string_of((Span){bytes_of(input).start, inferred->bytes.start}),
			string_of((Span){inferred->bytes.end, bytes_of(input).end}));
		const Json *all_of = json_get(json_get(model, "readSchema"), "allOf");
		const Json *reference = json_get(json_item(all_of, 1), "$ref");

		if (json_is(reference, SPAN_STRING) &&
			strcmp(reference->string, "flow://inferred-schema") == 0)
			EXPECT("a reset forgets all that was inferred",
				   same_fields(predict(text_of_string(emptied), INFERENCE_PLACEHOLDER, NO_SPAN),
							   after_reset, NULL));
	}
}

/* Built specs and inferred schemas come from the host, so any answer will do but a crash. */
static void
read_as_host_rows(const text *input)
{
	CollectionModel *model = collection_read(input);

	collection_awaits_schema(model);
	collection_shuffle_keys(model, "acme/a");
	inferred_schema_applies(model->inferred, "acme/a", "acme/a/001f");
	built_projections(input);
	if (model->inferred.start != NULL)
		predict(input, INFERENCE_GIVEN, model->inferred);
}

void
check_collection(const text *input, Json *parsed)
{
	Inference inference = one_in(2) ? INFERENCE_AS_HELD : INFERENCE_PLACEHOLDER;
	Prediction *prediction;

	if (parsed == NULL)
	{
		if (is_utf8(bytes_of(input)) && one_in(4))
			fields_predict(span_of_text(input), inference, NO_SPAN, NIL, &(int64){0},
						   CurrentMemoryContext);
		return;
	}

	check_projections(input, parsed);
	prediction = predict(input, inference, NO_SPAN);
	if (prediction != NULL)
	{
		check_look_ups(prediction);
		if (inference == INFERENCE_AS_HELD)
			check_admitted(input, parsed, prediction);
		check_certain_fields(parsed, prediction, inference);
		check_declared_fields(json_get(parsed, "schema"), prediction);
	}

	if (one_in(4))
		read_as_host_rows(input);
	else if (prediction != NULL && inference == INFERENCE_PLACEHOLDER && one_in(2))
		check_reset(input, parsed, prediction);
	else if (parsed->height <= CANONICAL_HEIGHT)
		EXPECT("whitespace, escapes, key order and duplicate keys change no prediction",
			   same_fields(predict(respell(parsed), inference, NO_SPAN), prediction, NULL));
}
