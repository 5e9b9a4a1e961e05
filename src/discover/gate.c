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
 *	has one, and was closed until the rule stopped applying			left closed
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

#include "discover/discover.h"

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
	"%s. They were written by hand, so no discovery will move them. Edit their streams."

typedef enum GateState
{
	GATE_OPEN, /* and has never been closed, so any interval is the host's own */
	GATE_REOPENED,
	GATE_LEFT_CLOSED, /* the trigger lets an operator open it */
	GATE_UP_TO_DATE,
	GATE_CLOSED,
	GATE_STATES
} GateState;

static const char *const state_names[GATE_STATES] = {"open", "reopened", "left_closed",
													 "up_to_date", "closed"};

typedef struct Gate
{
	const char *name; /* NULL if none is stored */
	GateState state;
	const char *image;
	const char *config; /* a digest */
	FlowId pub_id;		/* of the latest model that Gate has seen */
	List *roots;
	const char *host_interval; /* what the status had before Gate's */
} Gate;

typedef struct GateFacts
{
	LiveSpec *live;
	Capture capture;
	List *hand_written;
	RuleMode mode;	 /* off for an image that is not listed */
	bool discovered; /* an auto-discover of this very model has just succeeded */
	Gate gate;
} GateFacts;

static Gate
read_gate(FlowId live_spec_id)
{
	STATEMENT(query, SEES_LATEST, "SELECT * FROM flowrules._gates WHERE live_spec_id = $1");
	Row *row = query_row(&query, ARGS(arg_id(live_spec_id)));
	GateState state = GATE_OPEN;

	if (row == NULL)
		return (Gate){0};
	while (state < GATE_CLOSED && strcmp(state_names[state], row_text(row, "state")) != 0)
		state++;
	return (Gate){.name = row_text(row, "catalog_name"),
				  .state = state,
				  .image = row_text(row, "image_name"),
				  .config = row_text(row, "config"),
				  .pub_id = row_id(row, "pub_id"),
				  .roots = texts_from_datum(row_datum(row, "roots", TEXTARRAYOID)),
				  .host_interval = row_text(row, "host_interval")};
}

static void
save_gate(FlowId live_spec_id, const Gate *gate)
{
	STATEMENT(query, ON_STATE,
			  "INSERT INTO flowrules._gates (live_spec_id, catalog_name, state, image_name, "
			  "  config, pub_id, roots, host_interval) VALUES ($1, $2, $3, $4, $5, $6, $7, $8) "
			  "ON CONFLICT (catalog_name) DO UPDATE SET live_spec_id = $1, state = $3, "
			  "  image_name = $4, config = $5, pub_id = $6, roots = $7, host_interval = $8, "
			  "  changed_at = DEFAULT");

	query_run(&query, ARGS(arg_id(live_spec_id), arg_text(gate->name),
						   arg_text(state_names[gate->state]), arg_text(gate->image),
						   arg_text(gate->config), arg_id(gate->pub_id), arg_texts(gate->roots),
						   arg_text(gate->host_interval)));
}

static void
forget_gate(const char *name)
{
	STATEMENT(query, ON_STATE,
			  "WITH gate AS (DELETE FROM flowrules._gates WHERE catalog_name = $1) "
			  "DELETE FROM flowrules._intended_removals WHERE catalog_name = $1");

	query_run(&query, ARGS(arg_text(name)));
}

/* The capture's roots must be known. */
static GateFacts
gather(LiveSpec *live, Capture capture)
{
	return (GateFacts){.live = live,
					   .capture = capture,
					   .hand_written = hand_written_bindings(&capture),
					   .mode = capture.connector.is_listed
								   ? state_mode(RULE_FILE_SOURCES, live->name)
								   : MODE_OFF,
					   .gate = read_gate(live->id)};
}

static GateFacts
gather_stored(LiveSpec *live)
{
	const text *spec = stored_json(live->spec);
	Capture capture = read_capture(live->name, find_connector(spec), spec);

	find_live_roots(&capture, live);
	return gather(live, capture);
}

/* The table above. */
static GateState
decide_state(const GateFacts *facts, const char *config)
{
	const Connector *connector = &facts->capture.connector;
	const Gate *gate = &facts->gate;
	GateState open = gate->state == GATE_OPEN ? GATE_OPEN : GATE_REOPENED;

	if (!capture_has_auto_discover(facts->capture.model))
		return open;
	if (facts->hand_written != NIL && facts->mode == MODE_ENFORCE)
		return GATE_CLOSED;
	if (facts->hand_written != NIL && gate->state >= GATE_LEFT_CLOSED)
		return GATE_LEFT_CLOSED;

	/* What is hand-written can no longer be told of an image that was taken off its list. */
	if (!connector->is_listed && gate->state == GATE_LEFT_CLOSED &&
		strcmp(connector->image, gate->image) == 0)
		return GATE_LEFT_CLOSED;

	if (connector->is_file_source && facts->mode == MODE_ENFORCE &&
		(facts->discovered ||
		 (gate->state == GATE_UP_TO_DATE && strcmp(gate->config, config) == 0)))
		return GATE_UP_TO_DATE;
	return open;
}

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
				  .roots = connector->is_listed ? facts->capture.roots : facts->gate.roots,
				  .host_interval = facts->gate.host_interval};
}

/* While a model stands, its roots can only grow. */
static bool
is_news(const GateFacts *facts, const Gate *gate)
{
	const Gate *stored = &facts->gate;

	if (stored->name == NULL)
		return facts->mode != MODE_OFF;
	return gate->state != stored->state || gate->pub_id != stored->pub_id ||
		   list_length(gate->roots) != list_length(stored->roots);
}

static bool
is_gates_interval(const char *interval)
{
	return interval != NULL && strcmp(interval, CLOSED_INTERVAL) == 0;
}

/* The status as the gate wants it, or NULL if it is so already. */
static const text *
wanted_status(const Gate *gate, const text *status)
{
	const text *wanted = NULL;

	if (status != NULL && gate->state >= GATE_UP_TO_DATE)
		wanted = status_close_gate(status);
	else if (gate->state == GATE_REOPENED && is_gates_interval(status_interval(status)) &&
			 !is_gates_interval(gate->host_interval))
		wanted = status_open_gate(status, gate->host_interval);
	return wanted && !span_same_bytes(span_of_text(wanted), span_of_text(status)) ? wanted
																				  : NULL;
}

/* Notes the host's own interval, which a closed gate is about to replace.  True if it is new. */
static bool
note_host_interval(Gate *gate, GateState earlier, const text *status)
{
	const char *interval = status_interval(status);

	if (gate->state < GATE_UP_TO_DATE ||
		(earlier != GATE_OPEN && is_gates_interval(interval)) ||
		(earlier >= GATE_UP_TO_DATE && interval == NULL))
		return false;
	gate->host_interval = interval;
	return true;
}

/* A gate that opens by itself needs no line in the history, which has said when it would. */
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

/* Stores a gate.  The caller has locked its controller's row, which has this status. */
static void
apply(const GateFacts *facts, Gate *gate, const text *status, const Cause *cause)
{
	(void) note_host_interval(gate, facts->gate.state, status);
	save_gate(facts->live->id, gate);
	if (gate->state != facts->gate.state)
		announce(facts, gate->state, cause);
}

static void
observe(const GateFacts *facts, const Cause *cause)
{
	if (facts->mode == MODE_OBSERVE && facts->hand_written != NIL &&
		facts->gate.state <= GATE_REOPENED && capture_has_auto_discover(facts->capture.model))
		log_event(cause, (Event){.name = facts->live->name,
								 .action = "gated",
								 .detail = psprintf(MSG_CLOSED,
													describe_bindings(facts->hand_written)),
								 .observed = true,
								 .once = true});
}

#define SELECT_STATUS "SELECT status FROM public.controller_jobs WHERE live_spec_id = $1"

static const text *
status_of(const Row *job)
{
	return row_has_value(job, "status", JSONOID) ? stored_json(row_json(job, "status")) : NULL;
}

/* NULL if there is no such row. */
static const text *
current_status(const LiveSpec *live)
{
	STATEMENT(query, ON_HOST, SELECT_STATUS);
	Row *row = query_row(&query, ARGS(arg_id(live->id)));

	return row ? status_of(row) : NULL;
}

/* False if someone else has the row. */
static bool
lock_status(const LiveSpec *live, LockWait wait)
{
	STATEMENT(waiting, ON_HOST, SELECT_STATUS " FOR NO KEY UPDATE");
	STATEMENT(skipping, ON_HOST, SELECT_STATUS " FOR NO KEY UPDATE SKIP LOCKED");

	return query_run(wait == WAIT ? &waiting : &skipping, ARGS(arg_id(live->id))) > 0 ||
		   current_status(live) == NULL;
}

static bool
has_work(const GateFacts *facts)
{
	Gate gate = decide(facts);

	return is_news(facts, &gate) || wanted_status(&gate, current_status(facts->live)) != NULL;
}

/* Brings a gate and its controller up to date.  The caller has locked the status. */
static void
adjust(const GateFacts *facts, const Cause *cause)
{
	STATEMENT(
		update, RUNS_HOST_CODE,
		"UPDATE public.controller_jobs SET status = $2 WHERE live_spec_id::macaddr8 = $1");
	const text *status = current_status(facts->live);
	Gate gate = decide(facts);

	if (is_news(facts, &gate))
		apply(facts, &gate, status, cause);
	if ((status = wanted_status(&gate, status)) == NULL)
		return;

	query_run(&update, ARGS(arg_id(facts->live->id), arg_json(status)));

	/* A controller whose task is locked is running, or about to be woken by a commit. */
	if (gate.state == GATE_REOPENED)
		(void) host_wake(facts->live);
}

/* Stock Flow would replace such bindings.  They are kept, so their owner has to move them. */
static void
warn_of_moved_endpoint(const GateFacts *facts, const TaskModel *before, const Cause *cause)
{
	Span config = task_config(before);
	Span new_config = task_config(facts->capture.model);
	Event event = {.name = facts->live->name, .action = "left_behind"};
	List *left = NIL;

	if (facts->mode != MODE_ENFORCE || !facts->capture.connector.is_file_source ||
		span_same_bytes(config, new_config))
		return;

	foreach_ptr(Binding, binding, facts->hand_written)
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

typedef struct GatedCommit
{
	const Write *write;
	Connector connector;
	const Cause *cause;
	bool is_auto_discover;
} GatedCommit;

static bool
gate_write(void *arg)
{
	const GatedCommit *commit = arg;
	const char *name = commit->write->after->name;
	LiveSpec *earlier = commit->write->before;
	LiveSpec *live = host_live_spec(name, SPEC_CAPTURE); /* as Keep has left it */
	Capture before =
		read_capture(name, commit->connector, earlier ? stored_json(earlier->spec) : NULL);
	Capture capture;
	GateFacts facts;

	if (live == NULL)
	{
		forget_gate(name);
		return true;
	}

	if (earlier != NULL)
		find_live_roots(&before, earlier);
	capture = read_capture(name, commit->connector, stored_json(live->spec));
	find_roots(&capture, commit->cause->draft_id, before.roots);
	facts = gather(live, capture);
	facts.discovered = commit->is_auto_discover;

	observe(&facts, commit->cause);
	if (has_work(&facts))
	{
		/* A controller that has locked its status goes on to its task, which the agent has. */
		if (!lock_status(live, SKIP_IF_LOCKED))
			report_concurrent_change(psprintf("the controller of %s", name));
		adjust(&facts, commit->cause);
	}
	warn_of_moved_endpoint(&facts, before.model, commit->cause);
	return true;
}

/* For a capture that the agent has written or deleted.  Keep makes up for a failure here. */
void
gate_commit(const Write *write, Connector connector, const Cause *cause, bool is_auto_discover)
{
	GatedCommit commit = {write, connector, cause, is_auto_discover};

	(void) try_step("Gate", gate_write, &commit, write->after->name, cause);
}

/* Those that may need a gate, and those that have one. */
List *
captures_to_sweep(void)
{
	STATEMENT(query, ON_STATE,
			  "SELECT catalog_name COLLATE \"C\" FROM flowrules._gates "
			  "UNION SELECT unnest($1) ORDER BY 1");

	return query_texts(&query, ARGS(arg_texts(listed_captures(""))));
}

/* Catches up with a model that Gate did not see come, or with a change of the lists or the mode. */
bool
sweep_capture(void *name)
{
	LiveSpec *live = host_live_spec(name, SPEC_CAPTURE);
	GateFacts facts;

	if (live == NULL)
	{
		forget_gate(name);
		return true;
	}

	facts = gather_stored(live);
	observe(&facts, NULL);
	if (!has_work(&facts))
		return true;

	if (!lock_status(live, SKIP_IF_LOCKED))
		report_locked(psprintf("the controller of %s", live->name));
	if ((live = host_live_spec(name, SPEC_CAPTURE)) == NULL)
		return false;
	facts = gather_stored(live);
	adjust(&facts, NULL);
	return true;
}

/* For a capture that the rule is about to stop protecting. */
ENTRY_POINT(release_gate)
{
	const char *name = required_text(fcinfo, 0, "capture");
	LiveSpec *live = host_live_spec(name, SPEC_CAPTURE);

	if (live != NULL && lock_status(live, WAIT) &&
		(live = host_live_spec(name, SPEC_CAPTURE)) != NULL)
	{
		GateFacts facts = gather_stored(live);

		facts.mode = MODE_OFF;
		adjust(&facts, NULL);
	}
	PG_RETURN_VOID();
}

typedef struct ControllerRun
{
	const Row *job;
	Span old_schedule; /* auto_discover, in the status that is being replaced */
	Span schedule;
	const text *status;
	const text *wanted; /* NULL if the status will do */
} ControllerRun;

/*
 * Does the run tell of a new success, with the model that the gate has seen?  A publication that
 * came while the controller was running has left its message in inbox_next.
 */
static bool
has_discovered(const ControllerRun *run, const Gate *gate, const LiveSpec *live)
{
	STATEMENT(is_later, SEES_LATEST,
			  "SELECT FROM flowrules._gates "
			  "WHERE live_spec_id = $1 AND changed_at < $2::timestamptz");
	STATEMENT(was_overtaken, ON_HOST,
			  "SELECT FROM internal.tasks "
			  "WHERE task_id = $1 AND strpos(inbox_next::text, $2::text) > 0");
	Span ts = span_member(span_member(run->schedule, "last_success"), "ts");

	return !canonical_equal(
			   ts, span_member(span_member(run->old_schedule, "last_success"), "ts")) &&
		   gate->pub_id == live->last_pub_id &&
		   query_run(&is_later, ARGS(arg_id(live->id), arg_text(span_string(ts)))) > 0 &&
		   query_run(&was_overtaken, ARGS(arg_id(live->controller), arg_id(gate->pub_id))) == 0;
}

/* A pause stops a gate from changing, but not from holding. */
static bool
hold_status(void *arg)
{
	ControllerRun *run = arg;
	Gate gate = read_gate(row_id(run->job, "live_spec_id"));
	LiveSpec *live = gate.name ? host_live_spec(gate.name, SPEC_CAPTURE) : NULL;

	if (live == NULL)
		return true;

	if (gate.state <= GATE_REOPENED && has_discovered(run, &gate, live) && !state_is_paused())
	{
		GateFacts facts = gather_stored(live);

		facts.discovered = true;
		gate = decide(&facts);
		if (is_news(&facts, &gate))
			apply(&facts, &gate, run->status, NULL);
	}
	else if (note_host_interval(&gate, gate.state, run->status))
		save_gate(live->id, &gate);

	run->wanted = wanted_status(&gate, run->status);
	if (run->wanted != NULL && gate.state == GATE_REOPENED)
		(void) host_wake(live);
	return true;
}

/* A status from its schedule to its end, found without parsing it; or NO_SPAN. */
static Span
from_schedule_on(const text *status)
{
	static const char key[] = "\"auto_discover\"";
	Span span = span_of_text(status);

	span.start = status ? memmem(span.start, span_length(span), key, strlen(key)) : NULL;
	return span.start ? span : NO_SPAN;
}

/*
 * For every run of every controller.  Returns the status to store instead, or NULL.  The stored
 * one is right, so nothing is looked up unless this run has changed the schedule.
 */
const text *
gate_status(const Row *old_job, const Row *new_job)
{
	ControllerRun run = {.job = new_job, .status = status_of(new_job)};
	const text *old_status = status_of(old_job);

	if (span_same_bytes(from_schedule_on(run.status), from_schedule_on(old_status)) ||
		!span_string_is(span_member(span_of_text(run.status), "type"), "Capture"))
		return NULL;
	run.schedule = span_member(span_of_text(run.status), "auto_discover");
	run.old_schedule = span_member(span_of_text(old_status), "auto_discover");
	if (span_same_bytes(run.schedule, run.old_schedule))
		return NULL;
	return try_step("Gate", hold_status, &run, NULL, NULL) ? run.wanted : NULL;
}
