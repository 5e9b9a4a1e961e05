/*
 * schedule.c
 *		The member "auto_discover" of a capture controller's status, which schedules auto-discovers
 *		and tells of the latest.
 */
#include "postgres.h"

#include "model/schedule.h"

/* The status's "auto_discover".  Absent if it has none, or the status is NULL. */
Span
status_schedule(const text *status)
{
	return span_member(span_of_text(status), "auto_discover");
}

/* The outcome of the latest auto-discover that succeeded: its "ts", and what it "removed". */
Span
status_last_success(const text *status)
{
	return span_member(status_schedule(status), "last_success");
}

/* The status's override of the time between auto-discovers, such as "10years", or NULL. */
char *
status_interval(const text *status)
{
	return span_string(span_member(status_schedule(status), "interval"));
}

/*
 * Starts an edit that sets the interval, or removes it if it is NULL.  "next_at" is removed
 * too, which makes the controller work out the time of the next auto-discover again.
 */
static Splicer *
reschedule(const text *status, Span schedule, const char *interval_json)
{
	Splicer *splicer = splicer_begin(status);

	if (interval_json != NULL)
		splice_set_member(splicer, schedule, "interval", interval_json);
	else
		splice_remove_member(splicer, schedule, "interval");
	if (span_is_set(span_member(schedule, "next_at")))
		splice_remove_member(splicer, schedule, "next_at");
	return splicer;
}

/*
 * The status with auto-discover put off for ten years.  A failure of auto-discover and its
 * alert are removed, since only a success would end them, and none is coming.
 */
text *
status_close_gate(const text *status)
{
	Span root = span_of_text(status);
	Span schedule = span_member(root, "auto_discover");
	Span alerts = span_member(root, "alerts");
	bool other_alerts = false;
	Splicer *splicer;

	if (span_kind(schedule) == SPAN_OBJECT)
	{
		splicer = reschedule(status, schedule, "\"" CLOSED_INTERVAL "\"");
		splice_remove_member(splicer, schedule, "failure");
		splice_remove_member(splicer, schedule, "pending_publish");
	}
	else
	{
		splicer = splicer_begin(status);
		if (!span_is_set(span_member(root, "type")))
			splice_set_member(splicer, root, "type", "\"Capture\"");
		splice_set_member(splicer, root, "auto_discover",
						  "{\"interval\":\"" CLOSED_INTERVAL "\"}");
	}

	/* The host looks into every status that has "alerts", even an empty one. */
	foreach_item(alert, alerts)
	{
		if (!span_string_is(alert.key, "auto_discover_failed"))
			other_alerts = true;
	}
	if (other_alerts)
		splice_remove_member(splicer, alerts, "auto_discover_failed");
	else
		splice_remove_member(splicer, root, "alerts");
	return splicer_finish(splicer);
}

/* The status with another interval in the place of Gate's: a JSON string, or NULL for none. */
text *
status_open_gate(const text *status, const char *interval_json)
{
	Span schedule = status_schedule(status);

	Assert(span_kind(schedule) == SPAN_OBJECT);
	return splicer_finish(reschedule(status, schedule, interval_json));
}
