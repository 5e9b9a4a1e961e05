/*
 * commit.c
 *		Runs Keep and Gate for the captures that the agent has written in one commit.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "db/publications.h"
#include "db/settings.h"
#include "discover/discover.h"
#include "discover/gate.h"
#include "discover/keep.h"
#include "discover/past.h"

#define MSG_NOT_AUTO_DISCOVER "This was not an automatic discovery, so its removals stand."

/* Did this write change an existing capture, with a new history row like an auto-discover's? */
static bool
looks_like_auto_discover(const Write *write)
{
	const HistoryRow *row;

	if (write->before == NULL || write_result(write) == NULL)
		return false;
	if (write_is_touch(write))
		return false;
	row = host_history_at(write->after, write->after->last_pub_id);
	return history_is_auto_discover(row) && row->is_new;
}

/*
 * Runs Keep if the write is an auto-discover's, and says whether it is.  Auto-discover has no
 * publications row, so not even the system user can pass a draft off as one.
 */
static bool
keep_capture(const Write *write, const List *writes, Connector connector, const Cause *cause)
{
	const char *name = write->after->name;
	RuleMode mode;

	if (!connector.is_listed || !looks_like_auto_discover(write))
		return false;

	mode = state_mode(RULE_FILE_SOURCES, name);
	if (cause->publication_id == 0)
	{
		if (mode != MODE_OFF)
			keep_hand_written(write, writes, connector, mode);
		return true;
	}

	/* The history cannot tell such a row from one that lost bindings, so recovery is told. */
	state_add_intended_removal(name, write->after->last_pub_id);
	if (mode == MODE_ENFORCE)
		log_event(cause,
				  (Event){.name = name, .action = "declined", .detail = MSG_NOT_AUTO_DISCOVER});
	return false;
}

/*
 * Must Gate look at this write?  It must if the connector is listed.  A capture that is
 * deleted, or changes its connector, may also have a gate left over.
 */
static bool
may_have_gate(const Write *write, Connector connector)
{
	if (connector.is_listed)
		return true;
	if (write->before == NULL || write_is_touch(write))
		return false;
	return write_result(write) == NULL ||
		   strcmp(connector.image, capture_image(stored_json(write->before->spec))) != 0;
}

/* Runs Gate for each GatedWrite in a list.  This is a Subxact. */
static bool
gate_writes(void *gated_writes)
{
	foreach_ptr(const GatedWrite, gated, (List *) gated_writes)
	{
		MemoryContext outer = scratch_begin();

		CHECK_FOR_INTERRUPTS();
		gate_write(gated);
		scratch_end(outer);
	}
	return true;
}

/*
 * Runs Gate for a commit.  An error is only logged, since Keep makes up for an open gate.  Each
 * subtransaction takes a transaction id, so all the captures share one, and each is tried alone
 * only if that fails.
 */
static void
gate_commit(List *gated_writes)
{
	if (list_length(gated_writes) > 1 && try_subxact(gate_writes, gated_writes) == NULL)
		return;

	foreach_ptr(GatedWrite, gated, gated_writes)
		(void) try_step("Gate", gate_writes, list_make1(gated), gated->write->after->name,
						&gated->cause);
}

/*
 * Runs Keep and then Gate for the captures among a commit's writes.  The publication is NULL if
 * the commit is a controller's.
 */
void
keep_commit(const List *writes, const FlowPublication *publication)
{
	List *gated_writes = NIL;

	foreach_ptr(const Write, write, writes)
	{
		GatedWrite gated = {.write = write, .cause = publication_cause(publication)};
		MemoryContext outer;
		Connector connector;
		bool needs_gate;

		if (write->after->type != SPEC_CAPTURE)
			continue;

		CHECK_FOR_INTERRUPTS();
		outer = scratch_begin();
		connector = find_connector(stored_json(write->after->spec));
		gated.is_auto_discover = keep_capture(write, writes, connector, &gated.cause);
		needs_gate = may_have_gate(write, connector);
		scratch_end(outer);

		if (needs_gate)
			gated_writes = lappend(gated_writes, palloc_copy(GatedWrite, write, gated.cause,
															 gated.is_auto_discover));
	}
	gate_commit(gated_writes);
}
