/*
 * outlook.c
 *		A collection as its readers will find it, once a draft or a commit has had its way.
 *
 * The fields of a drafted collection are predicted; those of any other are read from its built
 * spec.  Everything is worked out on first use, since most publications never ask.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "rules/common/forecast.h"
#include "rules/common/outlook.h"

typedef struct OutlookState
{
	Outlooks *owner;
	LiveSpec *before; /* NULL unless the collection is changing */

	CollectionModel *model;
	CollectionModel *model_before;
	NameMap *projections;
	Forecast *after_draft; /* NULL unless it is drafted */
	Forecast *as_before;
	Forecast *without_reset; /* the new model, with the inferred schema of the old */

	bool reset_loaded;
	Reset *reset;
} OutlookState;

struct Outlooks
{
	MemoryContext context;
	NameMap *by_name;
	bool any_relaxed;
};

static MemoryContext
enter(const Outlook *outlook)
{
	return MemoryContextSwitchTo(outlook->state->owner->context);
}

Outlooks *
outlooks_create(void)
{
	Outlooks *outlooks = palloc(sizeof(Outlooks));

	*outlooks = (Outlooks){CurrentMemoryContext, name_map_create(), false};
	return outlooks;
}

Outlook *
outlook_of(Outlooks *outlooks, const char *name)
{
	Outlook *outlook = name_map_get(outlooks->by_name, name);
	MemoryContext caller;

	if (outlook != NULL)
		return outlook;

	caller = MemoryContextSwitchTo(outlooks->context);
	outlook = palloc0(sizeof(Outlook));
	outlook->name = pstrdup(name);
	outlook->live = host_live_spec(name, SPEC_COLLECTION);
	outlook->state = palloc0(sizeof(OutlookState));
	outlook->state->owner = outlooks;
	name_map_put(outlooks->by_name, outlook->name, outlook);
	MemoryContextSwitchTo(caller);
	return outlook;
}

/* These are the two moments at which a requirement may be lifted. */
bool
outlook_is_relaxed(const Outlook *outlook)
{
	return outlook->is_reset || outlook->gets_schema;
}

/* The outlook of a binding's collection if that is relaxed, or NULL.  Runs no query. */
Outlook *
outlook_if_relaxed(Outlooks *outlooks, Binding *binding)
{
	Outlook *outlook;

	if (!outlooks->any_relaxed)
		return NULL;
	outlook = name_map_get(outlooks->by_name, binding_collection(binding));
	return outlook != NULL && outlook_is_relaxed(outlook) ? outlook : NULL;
}

static const CollectionModel *
read_model(const Outlook *outlook, CollectionModel **model, LiveSpec *live)
{
	if (*model == NULL)
	{
		MemoryContext caller = enter(outlook);

		*model = collection_read(live ? stored_json(&live->spec) : NULL);
		MemoryContextSwitchTo(caller);
	}
	return *model;
}

const CollectionModel *
outlook_model(Outlook *outlook)
{
	return read_model(outlook, &outlook->state->model, outlook->live);
}

const CollectionModel *
outlook_model_before(Outlook *outlook)
{
	if (outlook->state->before == NULL)
		return outlook_model(outlook);
	return read_model(outlook, &outlook->state->model_before, outlook->state->before);
}

/* The collection's latest reset, or NULL. */
const Reset *
outlook_reset(Outlook *outlook)
{
	if (!outlook->state->reset_loaded)
	{
		MemoryContext caller = enter(outlook);

		outlook->state->reset = ledger_reset(outlook->name);
		outlook->state->reset_loaded = true;
		MemoryContextSwitchTo(caller);
	}
	return outlook->state->reset;
}

static char *
schema_digest(Span schema)
{
	return digest_of(
		cstring_to_text_with_len(schema.start ? schema.start : "", (int) span_length(schema)));
}

static bool
has_real_schema(const CollectionModel *model)
{
	return !model->uses_inference || !collection_awaits_schema(model);
}

/*
 * Is the collection waiting for its first real schema, and is this one not what the reset left?
 * The agent inlines a schema without a generation id even at a reset.
 */
static bool
ends_wait(const Reset *reset, Span schema)
{
	return reset != NULL && !reset->has_schema &&
		   strcmp(reset->schema_digest, schema_digest(schema)) != 0;
}

/* Records a reset.  Its publication is known only if it is happening now. */
static void
save_reset(Outlook *outlook, bool witnessed)
{
	const CollectionModel *model = outlook_model(outlook);
	MemoryContext caller = enter(outlook);
	Reset *reset = palloc(sizeof(Reset));

	*reset = (Reset){.collection = outlook->name,
					 .journals = outlook->live->journals,
					 .pub_id = witnessed ? outlook->live->last_pub_id : 0,
					 .schema_digest = schema_digest(model->inferred),
					 .has_schema = witnessed ? !model->uses_inference : has_real_schema(model)};
	ledger_save_reset(reset);
	outlook->state->reset = reset;
	outlook->state->reset_loaded = true;
	MemoryContextSwitchTo(caller);
}

/* A hold needs a reset to take its clock from, even if flowrules saw none. */
void
outlook_ensure_clock(Outlook *outlook)
{
	if (outlook->live != NULL && outlook_reset(outlook) == NULL)
		save_reset(outlook, false);
}

/*
 * Takes in what has been committed, and brings the record of the collection's reset up to date.
 * There is no write when catching up.
 */
void
outlook_add_commit(Outlook *outlook, const Write *write)
{
	const Reset *reset = outlook_reset(outlook);
	bool witnessed;

	if (outlook->live == NULL)
	{
		if (reset != NULL)
			ledger_forget_reset(outlook->name);
		return;
	}

	outlook->state->before = write ? write->before : NULL;
	witnessed = write != NULL && write_resets_collection(write);
	if (witnessed ||
		(reset != NULL && generations_differ(reset->journals, outlook->live->journals)))
	{
		outlook->is_reset = true;
		save_reset(outlook, witnessed);
	}
	else if (reset != NULL && !reset->has_schema && has_real_schema(outlook_model(outlook)) &&
			 ends_wait(reset, outlook_model(outlook)->inferred))
	{
		outlook->gets_schema = true;
		outlook->state->reset->has_schema = true;
		ledger_save_reset(reset);
	}
	outlook->state->owner->any_relaxed |= outlook_is_relaxed(outlook);
}

/* Takes in a drafted model of a live collection, with the schema that the agent will inline. */
void
outlook_add_draft(Outlook *outlook, const text *spec, bool reset)
{
	OutlookState *state = outlook->state;
	MemoryContext caller = enter(outlook);
	Inference inference = INFERENCE_AS_HELD;
	Span schema = NO_SPAN;

	state->before = outlook->live;
	state->model = collection_read(spec);
	outlook->is_reset = reset || state->model->asks_for_reset;

	if (state->model->uses_inference)
	{
		schema = span_of_text(host_inferred_schema(outlook->name));
		outlook->gets_placeholder = !inferred_schema_applies(
			schema, outlook->name, outlook->is_reset ? NULL : outlook->live->journals);
		outlook->gets_schema = !outlook->is_reset && !outlook->gets_placeholder &&
							   ends_wait(outlook_reset(outlook), schema);
		inference = outlook->gets_placeholder ? INFERENCE_PLACEHOLDER : INFERENCE_GIVEN;
	}
	state->after_draft =
		forecast_create(state->owner->context, state->model->root, inference, schema);
	state->owner->any_relaxed |= outlook_is_relaxed(outlook);
	MemoryContextSwitchTo(caller);
}

static const Projection *
built_projection(Outlook *outlook, const char *field)
{
	OutlookState *state = outlook->state;

	if (state->projections == NULL)
	{
		/* The built spec itself goes with the caller's memory. */
		StoredJson built = outlook->live->built_spec;
		const text *spec = stored_json(&built);
		MemoryContext caller = enter(outlook);

		state->projections = built_projections(spec);
		MemoryContextSwitchTo(caller);
		if (spec != NULL && PointerGetDatum(spec) != built.datum)
			pfree((void *) spec);
	}
	return name_map_get(state->projections, field);
}

/* If there is no certain answer, the field counts as absent and "doubt" says why. */
FieldStatus
outlook_status(Outlook *outlook, const char *field)
{
	FieldStatus status = FIELD_ABSENT;

	outlook->doubt = NULL;
	if (outlook->state->after_draft != NULL)
		outlook->doubt = forecast_status(outlook->state->after_draft, field, &status);
	else if (outlook->live == NULL || !outlook->live->built_spec.datum)
		outlook->doubt = "the collection has not been built.";
	else if (built_projection(outlook, field) != NULL)
		status = built_projection(outlook, field)->status;
	return status;
}

/* Is it certain that the entry's field is missing? */
bool
outlook_lacks(Outlook *outlook, const Entry *entry)
{
	return !outlook_satisfies(outlook, entry) && outlook->doubt == NULL;
}

/* Is the entry's field present? */
bool
outlook_satisfies(Outlook *outlook, const Entry *entry)
{
	return entry_is_satisfied(entry, outlook_status(outlook, entry->field));
}

/* If not, the reset cannot take a field away, and is none of flowrules' business. */
bool
outlook_involves_inference(Outlook *outlook)
{
	return outlook_model(outlook)->uses_inference ||
		   outlook_model_before(outlook)->uses_inference;
}

static Forecast *
forecast_before(Outlook *outlook)
{
	OutlookState *state = outlook->state;

	if (state->as_before == NULL)
		state->as_before =
			forecast_create(state->owner->context, outlook_model_before(outlook)->root,
							INFERENCE_AS_HELD, NO_SPAN);
	return state->as_before;
}

/* Could documents with a field that has just returned have reached the readers before? */
bool
outlook_admitted_before(Outlook *outlook, const char *field)
{
	const Projection *projection = built_projection(outlook, field);

	return projection != NULL && outlook->state->before != NULL &&
		   has_real_schema(outlook_model_before(outlook)) &&
		   forecast_admits(forecast_before(outlook), projection->pointer);
}

/*
 * Is it certain that the field would be gone even if the inferred schema had stayed as it was?
 */
bool
outlook_lost_by_edit(Outlook *outlook, const char *field)
{
	OutlookState *state = outlook->state;
	Span inferred = outlook_model_before(outlook)->inferred;
	FieldStatus before;
	FieldStatus after;

	if (state->before == NULL)
		return false;
	if (state->without_reset == NULL)
		state->without_reset =
			forecast_create(state->owner->context, outlook_model(outlook)->root,
							inferred.start ? INFERENCE_GIVEN : INFERENCE_PLACEHOLDER, inferred);

	return forecast_status(state->without_reset, field, &after) == NULL &&
		   after != FIELD_USABLE &&
		   forecast_status(forecast_before(outlook), field, &before) == NULL &&
		   before == FIELD_USABLE;
}
