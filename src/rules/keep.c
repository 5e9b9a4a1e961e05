/*
 * keep.c
 *		Keep: rewrites the commit of an auto-discover that dropped a file source's bindings.
 *
 * Gate cannot stop a discover that is already under way, or the first one of a capture that has
 * not been written since flowrules came.  Editing the model alone would change nothing that
 * runs, so the build is rewound and the edges are put back too.  An error fails the commit.
 */
#include "postgres.h"

#include "json/json.h"
#include "rules/common/amend.h"
#include "rules/common/attempt.h"
#include "rules/common/file_source.h"
#include "rules/common/scratch.h"
#include "rules/rules.h"

static bool
looks_like_auto_discover(const Write *write)
{
	const HistoryRow *row;

	if (write->before == NULL || !write->after->spec.datum || write_is_touch(write) ||
		!is_file_source(write->after))
		return false;
	row = host_history_at(write->after, write->after->last_pub_id);
	return history_is_auto_discover(row) && row->is_new;
}

static Task *
read_capture(const LiveSpec *capture)
{
	StoredJson spec = capture->spec;
	Task *model = task_read(TASK_CAPTURE, stored_json(&spec));

	task_check(model, psprintf("the stored spec of %s", capture->name));
	return model;
}

static void
keep_dropped_bindings(const Write *write, RuleMode mode)
{
	Amendment amendment = {
		.live = write->after, .before = write->before, .rebuild = true, .rewind = true};
	Task *before;
	List *kept;

	before = read_capture(write->before);
	amendment.spec = capture_keep_bindings(before, read_capture(write->after), &kept);
	if (kept == NIL)
		return;

	amendment.reason = psprintf(SAY_BINDINGS_KEPT, describe_bindings(kept));
	if (mode == MODE_ENFORCE)
	{
		amendment.is_round_trip = canonical_equal(span_of_text(amendment.spec), before->root);
		(void) amend(&amendment);
		host_restore_targets(write->before);
	}
	ledger_log(&(Cause){.pub_id = write->after->last_pub_id},
			   (Event){.name = write->after->name,
					   .action = "bindings_kept",
					   .detail = amendment.reason,
					   .observed = mode == MODE_OBSERVE});
}

/*
 * Auto-discover has no publications row, so not even the system user can pass a draft off as
 * one.  The history could not tell them apart later, so it is told now, for recovery's sake.
 */
static void
keep_or_disown(const Write *write, const FlowPublication *publication)
{
	RuleMode mode = ledger_mode(RULE_FILE_SOURCES, write->after->name);

	if (publication == NULL && mode != MODE_OFF)
		keep_dropped_bindings(write, mode);
	else if (publication != NULL && mode == MODE_ENFORCE)
	{
		Cause cause = publication_cause(publication);

		(void) amend(&(Amendment){.live = write->after, .reason = NOT_AUTO_DISCOVER});
		ledger_log(&cause, (Event){.name = write->after->name,
								   .action = "declined",
								   .detail = NOT_AUTO_DISCOVER});
	}
}

typedef struct Gated
{
	const Write *write;
	const char *removed;
	Cause cause;
} Gated;

static void
explain_step(void *arg)
{
	const Gated *gated = arg;

	gate_explain(gated->write, gated->removed, &gated->cause);
}

/* At commit, for the captures that the agent wrote.  Gate's history waits until now, too. */
void
keep_commit(void)
{
	List *notes = notes_take(NOTE_CAPTURE);
	List *gated_notes = notes_take(NOTE_GATED);
	const FlowPublication *publication;
	NameMap *removed;
	bool paused;
	ListCell *cell;

	if (notes == NIL || ((paused = ledger_is_paused()) && gated_notes == NIL))
		return;

	removed = name_map_create();
	foreach(cell, gated_notes)
		name_map_put(removed, ((Note *) lfirst(cell))->name,
					 (void *) ((Note *) lfirst(cell))->value);

	publication = host_this_publication();
	foreach(cell, host_read_writes(notes))
	{
		const Write *write = lfirst(cell);
		Gated gated = {write, name_map_get(removed, write->after->name),
					   publication_cause(publication)};
		MemoryContext outer = scratch_begin();

		if (!paused && looks_like_auto_discover(write))
			keep_or_disown(write, publication);
		if (gated.removed != NULL)
			(void) attempt_or_step_aside("Gate", explain_step, &gated, write->after->name,
										 &gated.cause);
		if (!paused)
			amend_if_overtaken(write, &gated.cause);
		scratch_end(outer);
	}
}
