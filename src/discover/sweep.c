/*
 * sweep.c
 *		What a sweep does for captures.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "db/auto_discovers.h"
#include "db/connectors.h"
#include "db/discovers.h"
#include "db/settings.h"
#include "discover/discover.h"
#include "discover/gate.h"

/* A controller that still fails after so many tries has another trouble. */
#define MAX_WAKINGS 3

#define MSG_WOKEN \
	"A build failed after bindings were kept: this capture's, or that of a task whose " \
	"sourceCapture it is. It is tried again now."

/* The names of the captures that may need a gate, and of those of which something is stored. */
List *
captures_to_sweep(void)
{
	return state_remembered_captures(listed_captures(""));
}

/*
 * Makes a failing controller try again now.  Returns false if the spec is gone or something is
 * locked.  A controller ignores a message while it backs off, unless its dependency hash has
 * changed.
 */
static bool
end_back_off(const char *name, SpecType type)
{
	LiveSpec *live;

	if (!host_lock_live_spec(name, type, SKIP_IF_LOCKED, &live) || live == NULL)
		return false;
	if (!host_wake(live))
		return false;
	host_spoil_hash(live);
	return true;
}

/*
 * Wakes the controllers whose builds have failed since Keep acted on a capture.
 *
 * After Keep, the capture and the tasks whose sourceCapture it is are rebuilt at once.  The
 * agent locks the spec that it writes, and then those that it depends on, so two of these
 * builds can deadlock.  The controller that loses then backs off.
 */
static void
retry_after_keep(const LiveSpec *capture)
{
	const List *failing = host_failing_around_capture(capture);
	bool has_woken = false;
	int wakings;

	if (failing == NIL || state_mode(RULE_FILE_SOURCES, capture->name) != MODE_ENFORCE)
		return;
	wakings = state_wakings_since_keep(capture->name);
	if (wakings < 0 || wakings >= MAX_WAKINGS)
		return;

	foreach_ptr(const char, name, failing)
	{
		SpecType type = strcmp(name, capture->name) == 0 ? SPEC_CAPTURE : SPEC_MATERIALIZATION;

		CHECK_FOR_INTERRUPTS();
		if (end_back_off(name, type))
			has_woken = true;
	}
	if (has_woken)
		log_event(NULL, (Event){.name = capture->name, .action = "woken", .detail = MSG_WOKEN});
}

/* One capture's turn in a sweep.  This is a Subxact. */
bool
sweep_capture(void *name)
{
	LiveSpec *live = host_live_spec(name, SPEC_CAPTURE);

	CHECK_FOR_INTERRUPTS();
	if (live == NULL)
	{
		state_forget_capture(name);
		return true;
	}

	gate_sweep(live);
	retry_after_keep(live);
	return true;
}
