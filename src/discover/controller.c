/*
 * controller.c
 *		Gate's part in each run of a controller: making the status agree with the gate, and
 *		learning from an auto-discover that published nothing.
 */
#include "postgres.h"

#include "db/auto_discovers.h"
#include "db/settings.h"
#include "discover/discover.h"
#include "discover/gate.h"
#include "model/schedule.h"

/* A controller's status before and after one of its runs. */
typedef struct ControllerRun
{
	const Row *job;
	const text *old_status;
	const text *status;
	const text *wanted; /* NULL if the status will do */
} ControllerRun;

/*
 * Does the run report a new auto-discover that removed nothing from the model that Gate has
 * seen?  The connector has then returned every binding of that model.
 */
static bool
has_returned_all(const ControllerRun *run, const Gate *gate, const LiveSpec *live)
{
	Span success = status_last_success(run->status);
	Span ts = span_member(success, "ts");
	Span removed = span_member(success, "removed");

	if (canonical_equal(ts, span_member(status_last_success(run->old_status), "ts")))
		return false;
	if (span_kind(removed) == SPAN_ARRAY && !span_is_empty(removed))
		return false;

	/* The discover must have started from the model that Gate has seen, and from no older one. */
	if (gate->pub_id != live->last_pub_id)
		return false;
	if (!state_gate_is_older(live->id, span_string(ts)))
		return false;
	return !host_run_was_overtaken(live, gate->pub_id);
}

/*
 * Updates the gate from a ControllerRun, and sets the run's "wanted".  This is a Subxact.
 * While flowrules is paused no gate opens or closes, but a closed one still applies.
 */
static bool
apply_gate_to_status(void *arg)
{
	ControllerRun *run = arg;
	Gate gate = state_gate(row_id(run->job, "live_spec_id"));
	LiveSpec *live;
	bool has_new_findings;

	if (gate.name == NULL)
		return true;
	live = host_live_spec(gate.name, SPEC_CAPTURE);
	if (live == NULL)
		return true;

	has_new_findings = gate_is_open(gate.state) && has_returned_all(run, &gate, live);
	if (has_new_findings && !state_is_paused())
		gate = gate_after_discover(live, run->status);
	else if (note_host_interval(&gate, gate.state, run->status))
		state_save_gate(live->id, &gate);

	run->wanted = wanted_status(&gate, run->status);
	if (run->wanted != NULL && gate.state == GATE_REOPENED)
		(void) host_wake(live);
	return true;
}

/*
 * The text of a status from its "auto_discover" to its end, or NO_SPAN.  This does not parse
 * the status, so that a run which has changed nothing there costs little.
 */
static Span
from_schedule_on(const text *status)
{
	static const char key[] = "\"auto_discover\"";
	Span span = span_of_text(status);

	if (status == NULL)
		return NO_SPAN;
	span.start = memmem(span.start, span_length(span), key, strlen(key));
	return span.start ? span : NO_SPAN;
}

/*
 * Returns the status to store in place of the one that a controller is writing, or NULL to
 * leave it.  This is called for every run of every controller.  The old status agrees with the
 * gate, so nothing is looked up unless the run has changed the schedule.
 */
const text *
gate_status(const Row *old_job, const Row *new_job)
{
	ControllerRun run = {.job = new_job,
						 .old_status = host_job_status(old_job),
						 .status = host_job_status(new_job)};

	if (span_same_bytes(from_schedule_on(run.status), from_schedule_on(run.old_status)))
		return NULL;
	if (!span_string_is(span_member(span_of_text(run.status), "type"), "Capture"))
		return NULL;
	if (span_same_bytes(status_schedule(run.status), status_schedule(run.old_status)))
		return NULL;
	if (!try_step("Gate", apply_gate_to_status, &run, NULL, NULL))
		return NULL;
	return run.wanted;
}
