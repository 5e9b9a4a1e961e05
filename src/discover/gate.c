/*
 * gate.c
 *		Gate: stops a capture's auto-discovers for as long as they could only do harm.
 *
 * The model is left alone.  Flow lets a controller's status override the time between two
 * auto-discovers, and a closed gate sets that to ten years.  The first row that fits decides:
 *
 *	The capture														Its gate
 *	--------------------------------------------------------------	-----------------------
 *	has no autoDiscover												open
 *	has a hand-written binding, and the rule is enforced			closed
 *	has one or an undecided one, and was closed until the rule
 *		stopped applying											left closed
 *	is a file source under the rule, and has auto-discovered with
 *		the endpoint config that it has now							closed, as up to date
 *	any other														open
 *
 * A controller reads its status when a run begins, and writes all of it back at the end.  So
 * flowrules._gates has the truth, and a trigger holds each status to it.  The controller_jobs row
 * guards the gate: whoever changes one has locked that row, and corrects the status too.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/json.h"

#include "db/auto_discovers.h"
#include "db/settings.h"
#include "discover/gate.h"
#include "discover/messages.h"
#include "discover/past.h"
#include "discover/record.h"
#include "model/root.h"
#include "model/schedule.h"

#define MSG_CLOSED \
	"Automatic discovery is paused, because it would delete the bindings that were written " \
	"by hand: %s. autoDiscover stays in the model, and applies again once there are none. " \
	"Refreshing the bindings is safe, and schema inference carries on."
#define MSG_UP_TO_DATE \
	"Automatic discovery is paused, because this kind of source has nothing more to find. " \
	"autoDiscover stays in the model, and applies again when the endpoint config changes."
#define MSG_REOPENED "Automatic discovery is no longer paused: autoDiscover alone decides."
#define MSG_LEFT_CLOSED \
	"The bindings that were written by hand are no longer protected. Automatic discovery " \
	"would delete them, so it stays paused whatever autoDiscover says, until an operator " \
	"resumes it."
#define MSG_LEFT_BEHIND \
	"The endpoint config now names another place, but these bindings still name the old one: " \
	"%s. No discovery has returned them, so none will move them. Edit their streams."

/* All that is needed to decide one capture's gate. */
typedef struct GateFacts
{
	LiveSpec *live;
	Capture capture;
	const Capture *earlier; /* the model that a commit has just replaced, or NULL */
	List *hand_written;
	RuleMode mode;	 /* off for an image that is not listed */
	bool discovered; /* an auto-discover of this very model has just succeeded */
	Gate gate;
} GateFacts;

/* The rule's mode for a capture, which is off if its connector is not listed. */
static RuleMode
mode_of(const char *name, Connector connector)
{
	return connector.is_listed ? state_mode(RULE_FILE_SOURCES, name) : MODE_OFF;
}

/* The facts for a capture whose model and findings have been read. */
static GateFacts
gather(LiveSpec *live, Capture capture, RuleMode mode)
{
	return (GateFacts){.live = live,
					   .capture = capture,
					   .hand_written = hand_written_bindings(&capture),
					   .mode = mode,
					   .gate = state_gate(live->id)};
}

/* The facts for a live capture as it is stored, outside any commit of it. */
static GateFacts
gather_stored(LiveSpec *live)
{
	Connector connector = find_connector(stored_json(live->spec));

	return gather(live, read_live_capture(live, connector), mode_of(live->name, connector));
}

/*
 * Must a closed gate stay so, though the rule is no longer enforced?  Keep does not act then,
 * so an auto-discover would drop the hand-written bindings, and the undecided ones too.
 */
static bool
stays_closed(const GateFacts *facts)
{
	const Connector *connector = &facts->capture.connector;
	const Gate *gate = &facts->gate;

	if (facts->mode == MODE_ENFORCE || gate_is_open(gate->state))
		return false;

	/* What is hand-written can no longer be told of an image that was taken off its list. */
	if (!connector->is_listed)
		return gate->state == GATE_LEFT_CLOSED && strcmp(connector->image, gate->image) == 0;
	return protected_bindings(&facts->capture) != NIL;
}

/* Has a file source auto-discovered with this config, so that another run would find nothing? */
static bool
is_up_to_date(const GateFacts *facts, const char *config)
{
	if (!facts->capture.connector.is_file_source || facts->mode != MODE_ENFORCE)
		return false;
	if (facts->discovered)
		return true;
	return facts->gate.state == GATE_UP_TO_DATE && strcmp(facts->gate.config, config) == 0;
}

/* The state that the gate should have, by the table at the top of this file. */
static GateState
decide_state(const GateFacts *facts, const char *config)
{
	GateState open = facts->gate.state == GATE_OPEN ? GATE_OPEN : GATE_REOPENED;

	if (!capture_has_auto_discover(facts->capture.model))
		return open;
	if (facts->hand_written != NIL && facts->mode == MODE_ENFORCE)
		return GATE_CLOSED;
	if (stays_closed(facts))
		return GATE_LEFT_CLOSED;
	if (is_up_to_date(facts, config))
		return GATE_UP_TO_DATE;
	return open;
}

/* The gate as it should be stored now.  This changes nothing. */
static Gate
decide(const GateFacts *facts)
{
	const Connector *connector = &facts->capture.connector;
	const char *config = config_digest(&facts->capture);

	return (Gate){.name = facts->live->name,
				  .state = decide_state(facts, config),
				  .image = connector->is_listed ? connector->image : facts->gate.image,
				  .config = config,
				  .pub_id = facts->live->last_pub_id,
				  .host_interval = facts->gate.host_interval};
}

/* Is a gate stored for this capture, or should one be?  Not if its rule has always been off. */
static bool
is_followed(const GateFacts *facts)
{
	return facts->gate.name != NULL || facts->mode != MODE_OFF;
}

/* Must this gate be saved, because it is new, has another state, or has seen another model? */
static bool
gate_has_changed(const GateFacts *facts, const Gate *gate)
{
	const Gate *stored = &facts->gate;

	if (stored->name == NULL)
		return true;
	return gate->state != stored->state || gate->pub_id != stored->pub_id;
}

/* Is this the interval that a closed gate sets?  It may be NULL. */
static bool
is_closed_interval(const char *interval)
{
	return interval != NULL && strcmp(interval, CLOSED_INTERVAL) == 0;
}

/* The status with the interval that it had before the gate closed. */
static const text *
restore_host_interval(const Gate *gate, const text *status)
{
	StringInfoData interval;

	if (is_closed_interval(gate->host_interval))
		return status;
	if (gate->host_interval == NULL)
		return status_open_gate(status, NULL);
	initStringInfo(&interval);
	escape_json(&interval, gate->host_interval);
	return status_open_gate(status, interval.data);
}

/* The controller's status changed to agree with the gate, or NULL if it agrees already. */
const text *
wanted_status(const Gate *gate, const text *status)
{
	const text *wanted = status;

	if (status == NULL)
		return NULL;
	if (gate_is_enforced(gate->state))
		wanted = status_close_gate(status);
	else if (gate->state == GATE_REOPENED && is_closed_interval(status_interval(status)))
		wanted = restore_host_interval(gate, status);
	return span_same_bytes(span_of_text(wanted), span_of_text(status)) ? NULL : wanted;
}

/*
 * Saves the status's interval in a closed gate, which is about to replace it, so that it can be
 * put back later.  "earlier" is the gate's state until now.  Returns whether the gate has taken
 * the interval, and so needs saving.
 */
bool
note_host_interval(Gate *gate, GateState earlier, const text *status)
{
	const char *interval = status_interval(status);
	bool is_our_own = earlier != GATE_OPEN && is_closed_interval(interval);
	bool is_stale_status = gate_is_enforced(earlier) && interval == NULL;

	if (!gate_is_enforced(gate->state))
		return false;
	if (is_our_own || is_stale_status)
		return false;
	gate->host_interval = interval;
	return true;
}

/*
 * Logs a gate's new state, and explains it in the capture's history.  A gate that opens while
 * the rule is enforced gets no line there, since the line for its closing said when it would.
 */
static void
announce(const GateFacts *facts, GateState state, const Cause *cause)
{
	Event event = {.name = facts->live->name, .action = "gated", .detail = MSG_UP_TO_DATE};

	if (state == GATE_CLOSED)
		event.detail = psprintf(MSG_CLOSED, describe_bindings(facts->hand_written));
	else if (state == GATE_LEFT_CLOSED)
		event = (Event){
			.name = event.name, .action = "gate_left_closed", .detail = MSG_LEFT_CLOSED};
	else if (state == GATE_REOPENED)
		event = (Event){.name = event.name, .action = "gate_opened", .detail = MSG_REOPENED};

	if (state != GATE_REOPENED || facts->mode != MODE_ENFORCE)
		(void) amend(&(Amendment){.live = facts->live, .reason = event.detail});
	log_event(cause, event);
}

/*
 * Decides the gate, stores what has changed, and returns it.  The caller has locked the row of
 * controller_jobs with this status, and must correct the status.
 */
static Gate
apply(const GateFacts *facts, const text *status, const Cause *cause)
{
	Gate gate = decide(facts);

	if (!is_followed(facts))
		return gate;

	if (findings_have_changed(&facts->capture))
		save_live_findings(&facts->capture, facts->earlier);
	if (gate_has_changed(facts, &gate))
	{
		(void) note_host_interval(&gate, facts->gate.state, status);
		state_save_gate(facts->live->id, &gate);
	}
	if (gate.state != facts->gate.state)
		announce(facts, gate.state, cause);
	return gate;
}

/* In mode observe, logs that the gate would close. */
static void
observe(const GateFacts *facts, const Cause *cause)
{
	bool would_close = facts->hand_written != NIL && gate_is_open(facts->gate.state) &&
					   capture_has_auto_discover(facts->capture.model);

	if (facts->mode == MODE_OBSERVE && would_close)
		log_event(cause, (Event){.name = facts->live->name,
								 .action = "gated",
								 .detail = psprintf(MSG_CLOSED,
													describe_bindings(facts->hand_written)),
								 .observed = true,
								 .once = true});
}

/* Would adjust() change anything?  Nearly always it would not, and then no lock is needed. */
static bool
has_work(const GateFacts *facts)
{
	Gate gate;

	if (!is_followed(facts))
		return false;
	gate = decide(facts);
	if (gate_has_changed(facts, &gate) || findings_have_changed(&facts->capture))
		return true;
	return wanted_status(&gate, host_capture_status(facts->live)) != NULL;
}

/* Brings a gate and its controller up to date.  The caller has locked the status. */
static void
adjust(const GateFacts *facts, const Cause *cause)
{
	const text *status = host_capture_status(facts->live);
	Gate gate = apply(facts, status, cause);
	const text *wanted = wanted_status(&gate, status);

	if (wanted == NULL)
		return;
	host_set_capture_status(facts->live, wanted);

	/* A controller whose task is locked is running, or about to be woken by a commit. */
	if (gate.state == GATE_REOPENED)
		(void) host_wake(facts->live);
}

/*
 * Warns if a commit has pointed a file source at another place, while protected bindings still
 * name the old one.  Stock Flow would replace them.  They are kept, so their owner has to move
 * them.
 */
static void
warn_of_moved_endpoint(const GateFacts *facts, const Cause *cause)
{
	Span config = task_config(facts->earlier->model);
	Span new_config = task_config(facts->capture.model);
	Event event = {.name = facts->live->name, .action = "left_behind"};
	List *left = NIL;

	if (facts->mode != MODE_ENFORCE || !facts->capture.connector.is_file_source)
		return;
	if (span_same_bytes(config, new_config))
		return;

	foreach_ptr(Binding, binding, protected_bindings(&facts->capture))
	{
		CHECK_FOR_INTERRUPTS();
		if (!binding->disabled &&
			stream_is_left_behind(binding_stream(binding), config, new_config))
			left = lappend(left, binding);
	}
	if (left == NIL)
		return;

	event.detail = psprintf(MSG_LEFT_BEHIND, describe_bindings(left));
	(void) amend(&(Amendment){.live = facts->live, .reason = event.detail});
	log_event(cause, event);
}

/* Brings a capture's gate and findings up to date, in the commit that wrote or deleted it. */
void
gate_write(const GatedWrite *gated)
{
	const char *name = gated->write->after->name;
	LiveSpec *live = host_live_spec(name, SPEC_CAPTURE); /* as Keep has left it */
	const text *spec;
	Connector connector;
	Capture earlier;
	GateFacts facts;

	if (live == NULL)
	{
		state_forget_capture(name);
		return;
	}

	spec = stored_json(live->spec);
	connector = find_connector(spec);
	if (gated->write->before != NULL)
		earlier = read_live_capture(gated->write->before, connector);
	else
		earlier = read_capture(name, connector, NULL);
	facts = gather(live, read_next_capture(&earlier, spec, gated->cause.draft_id),
				   mode_of(name, connector));
	facts.earlier = &earlier;
	facts.discovered = gated->is_auto_discover;

	/* What an auto-discover has added is in no earlier model. */
	if (gated->is_auto_discover && facts.mode == MODE_OFF)
		note_all_returned(&facts.capture);
	else if (gated->is_auto_discover)
		adopt_findings(&facts.capture, facts.capture.stored);

	observe(&facts, &gated->cause);
	if (has_work(&facts))
	{
		/* A controller that has locked its status goes on to its task, which the agent has. */
		if (!host_lock_capture_status(live, SKIP_IF_LOCKED))
			report_concurrent_change(psprintf("the controller of %s", name));
		adjust(&facts, &gated->cause);
	}
	warn_of_moved_endpoint(&facts, &gated->cause);
}

/*
 * For an auto-discover of the live model that has removed nothing, and whose controller is
 * writing this status.  Returns the gate as it is now.
 */
Gate
gate_after_discover(LiveSpec *live, const text *status)
{
	GateFacts facts = gather_stored(live);

	note_all_returned(&facts.capture);
	facts.discovered = true;
	return apply(&facts, status, NULL);
}

/* Catches up with a model that Gate did not see come, or with a change of the lists or the mode. */
void
gate_sweep(LiveSpec *live)
{
	GateFacts facts = gather_stored(live);

	observe(&facts, NULL);
	if (!has_work(&facts))
		return;

	if (!host_lock_capture_status(live, SKIP_IF_LOCKED))
		report_locked(psprintf("the controller of %s", live->name));
	live = host_live_spec(live->name, SPEC_CAPTURE);
	if (live == NULL)
		return;
	facts = gather_stored(live);
	adjust(&facts, NULL);
}

/* Decides a capture's gate as if its rule were off, for one that is about to lose protection. */
ENTRY_POINT(release_gate)
{
	const char *name = required_text(fcinfo, 0, "capture");
	LiveSpec *live = host_live_spec(name, SPEC_CAPTURE);
	GateFacts facts;

	if (live == NULL || !host_lock_capture_status(live, WAIT))
		PG_RETURN_VOID();
	live = host_live_spec(name, SPEC_CAPTURE);
	if (live == NULL)
		PG_RETURN_VOID();

	facts = gather_stored(live);
	facts.mode = MODE_OFF;
	adjust(&facts, NULL);
	PG_RETURN_VOID();
}
