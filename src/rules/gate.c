/*
 * gate.c
 *		Gate: removes autoDiscover from file-source captures, so that their controllers stop
 *		discovering.
 *
 * These connectors only ever discover their root, so a discover can find nothing new and drops
 * every other binding.  autoDiscover is no part of the built spec, so nothing needs rebuilding.
 */
#include "postgres.h"

#include "json/json.h"
#include "rules/common/amend.h"
#include "rules/common/attempt.h"
#include "rules/common/file_source.h"
#include "rules/rules.h"

static Event
gating_event(const char *name, const char *removed)
{
	return (Event){.name = name,
				   .action = "gated",
				   .detail = psprintf(SAY_GATED, removed),
				   .value = removed};
}

/* The capture's model without autoDiscover, or NULL if it is to stay as it is. */
static const text *
gated_model(LiveSpec *capture, char **removed)
{
	const text *spec = capture_remove_auto_discover(stored_json(&capture->spec), removed);
	RuleMode mode = spec ? ledger_mode(RULE_FILE_SOURCES, capture->name) : MODE_OFF;

	if (mode == MODE_OBSERVE)
	{
		Event event = gating_event(capture->name, *removed);

		event.observed = event.once = true;
		ledger_log(NULL, event);
	}
	return mode == MODE_ENFORCE ? spec : NULL;
}

typedef struct Gating
{
	const Row *row;
	const text *spec;
} Gating;

static void
gate_step(void *arg)
{
	Gating *gating = arg;
	LiveSpec *capture = host_read_live_spec(gating->row);
	char *removed;

	if (!capture->spec.datum || !is_file_source(capture) || ledger_is_paused())
		return;
	if ((gating->spec = gated_model(capture, &removed)) != NULL)
		note_value(NOTE_GATED, capture->name, removed);
}

/* For a capture on its way into live_specs.  Returns the model to store instead, or NULL. */
const text *
gate_capture(const Row *row)
{
	Gating gating = {row, NULL};

	if (!attempt_or_step_aside("Gate", gate_step, &gating, row_text(row, "catalog_name"), NULL))
		return NULL;
	return gating.spec;
}

static void
store_gated(Amendment amendment, const char *removed, Cause cause)
{
	FlowId pub_id;

	amendment.reason = psprintf(SAY_GATED, removed);
	pub_id = amend(&amendment);
	cause.pub_id = pub_id ? pub_id : cause.pub_id;
	ledger_log(&cause, gating_event(amendment.live->name, removed));
}

/*
 * Has a sweep explained the gating already, while this controller's build was under way, and
 * does the history hold the stored model?
 */
static bool
is_explained(const Write *write, const LiveSpec *capture, const text *spec)
{
	HistoryRow *row;
	char *removed;

	if (write->before == NULL ||
		capture_remove_auto_discover(stored_json(&write->before->spec), &removed) != NULL)
		return false;
	row = host_history_at(capture, capture->last_pub_id);
	return row != NULL &&
		   span_same_bytes(span_of_text(stored_json(&row->spec)), span_of_text(spec));
}

/* At commit, makes the history of a capture that was gated on its way in match, and say why. */
void
gate_explain(const Write *write, const char *removed, const Cause *cause)
{
	LiveSpec *capture = host_live_spec(write->after->name, SPEC_CAPTURE);
	Amendment amendment = {.live = capture, .before = write->before};

	if (capture == NULL)
		return;

	amendment.spec = stored_json(&capture->spec);
	if (cause->publication_id == 0 && is_explained(write, capture, amendment.spec))
		return;

	/*
	 * A touch that was under way when a sweep gated the capture adds nothing to its history.
	 * A user's publication keeps its row, even if it changed nothing.
	 */
	amendment.is_round_trip = write->before != NULL && capture->last_pub_id != cause->pub_id &&
							  canonical_equal(span_of_text(amendment.spec),
											  span_of_text(stored_json(&write->before->spec)));
	store_gated(amendment, removed, *cause);
}

/* For a sweep: gates a capture that has not been written since flowrules came. */
void
gate_stored_capture(const char *name)
{
	LiveSpec *capture = host_live_spec(name, SPEC_CAPTURE);
	Amendment amendment = {0};
	char *removed;

	/* Look before locking, since a sweep keeps its locks to the end. */
	if (capture == NULL || gated_model(capture, &removed) == NULL ||
		!host_lock_live_spec(name, SPEC_CAPTURE, SKIP_IF_LOCKED, &capture) || capture == NULL ||
		!is_file_source(capture))
		return;

	amendment.live = capture;
	if ((amendment.spec = gated_model(capture, &removed)) != NULL)
		store_gated(amendment, removed, (Cause){0});
}
