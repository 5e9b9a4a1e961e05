/*
 * auto_discovers.c
 *		Queries of what the host has of a capture's auto-discovers: its controller, its history
 *		and its edges.
 */
#include "postgres.h"

#include "db/auto_discovers.h"

#define SELECT_STATUS "SELECT status FROM public.controller_jobs WHERE live_spec_id = $1"
#define SELECT_TARGETS "SELECT FROM public.live_specs WHERE catalog_name = ANY ($1)"

/* An auto-discover notes its time when it ends, and is not expected to take longer than this. */
#define LONGEST_DISCOVER "15 minutes"

/* The status in a row of controller_jobs, or NULL.  Never raises, even if the column is gone. */
const text *
host_job_status(const Row *job)
{
	return row_has_value(job, "status", JSONOID) ? stored_json(row_json(job, "status")) : NULL;
}

/* The status of the capture's controller, or NULL if it has none. */
const text *
host_capture_status(const LiveSpec *capture)
{
	STATEMENT(query, ON_HOST, SELECT_STATUS);
	const Row *row = query_row(&query, ARGS(arg_id(capture->id)));

	return row ? host_job_status(row) : NULL;
}

/*
 * Locks the capture's row of controller_jobs, if it has one.  False if someone else has the
 * lock.
 */
bool
host_lock_capture_status(const LiveSpec *capture, LockWait wait)
{
	STATEMENT(waiting, ON_HOST, SELECT_STATUS " FOR NO KEY UPDATE");
	STATEMENT(skipping, ON_HOST, SELECT_STATUS " FOR NO KEY UPDATE SKIP LOCKED");

	return query_run(wait == WAIT ? &waiting : &skipping, ARGS(arg_id(capture->id))) > 0 ||
		   host_capture_status(capture) == NULL;
}

void
host_set_capture_status(const LiveSpec *capture, const text *status)
{
	STATEMENT(
		query, RUNS_HOST_CODE,
		"UPDATE public.controller_jobs SET status = $2 WHERE live_spec_id::macaddr8 = $1");

	query_run(&query, ARGS(arg_id(capture->id), arg_json(status)));
}

/*
 * Did this publication come while the capture's controller was running?  If so, its message is
 * waiting in the task's inbox_next.
 */
bool
host_run_was_overtaken(const LiveSpec *capture, FlowId pub_id)
{
	STATEMENT(query, ON_HOST,
			  "SELECT FROM internal.tasks "
			  "WHERE task_id = $1 AND strpos(inbox_next::text, $2::text) > 0");

	return query_run(&query, ARGS(arg_id(capture->controller), arg_id(pub_id))) > 0;
}

/* Which of a capture and the tasks whose sourceCapture it is have a failing controller, by name. */
List *
host_failing_around_capture(const LiveSpec *capture)
{
	STATEMENT(query, ON_HOST,
			  "SELECT (SELECT catalog_name FROM public.live_specs WHERE id = live_spec_id) "
			  "FROM public.controller_jobs "
			  "WHERE failures > 0 AND live_spec_id = ANY ($1 || ARRAY("
			  "  SELECT target_id::macaddr8 FROM public.live_spec_flows "
			  "  WHERE source_id = $1 AND flow_type::text = 'source_capture')) ORDER BY 1");

	return query_texts(&query, ARGS(arg_id(capture->id)));
}

/*
 * The models that an auto-discover which ended at this time may have started from, as a
 * StoredJson each.  NIL if it may have started before the first.
 */
List *
host_models_during_discover(const LiveSpec *capture, const char *ended_at)
{
	STATEMENT(query, ON_HOST,
			  "SELECT spec FROM public.publication_specs "
			  "WHERE live_spec_id = $1 AND published_at <= $2::timestamptz AND pub_id >= ("
			  "  SELECT pub_id FROM public.publication_specs WHERE live_spec_id = $1 "
			  "  AND published_at < $2::timestamptz - interval '" LONGEST_DISCOVER "' "
			  "  ORDER BY pub_id DESC LIMIT 1) ORDER BY pub_id");
	List *models = NIL;

	foreach_ptr(const Row, row,
				query_rows(&query, ARGS(arg_id(capture->id), arg_text(ended_at))))
		models = lappend(models, palloc_copy(StoredJson, row_json(row, "spec").datum));
	return models;
}

/* The pub_id of the latest auto-discover whose detail does not contain "unless", or zero. */
FlowId
host_last_auto_discover(const LiveSpec *capture, const char *unless)
{
	STATEMENT(query, ON_HOST,
			  "SELECT pub_id FROM public.publication_specs h "
			  "WHERE live_spec_id = $1 AND pub_id <= $2 "
			  "AND starts_with(detail, '" AUTO_DISCOVER_DETAIL "') AND strpos(detail, $3) = 0 "
			  "AND (SELECT email::text = $4 FROM auth.users u WHERE u.id = h.user_id) "
			  "ORDER BY pub_id DESC LIMIT 1");
	const Row *row = query_row(&query, ARGS(arg_id(capture->id), arg_id(capture->last_pub_id),
											arg_text(unless), arg_text(flowrules_system_user)));

	return row ? row_id(row, "pub_id") : 0;
}

/* Puts back the writes_to and the edges that a capture had before this transaction. */
void
host_restore_targets(const LiveSpec *before)
{
	STATEMENT(find_targets, ON_HOST, SELECT_TARGETS);
	STATEMENT(lock_targets, ON_HOST, SELECT_TARGETS " FOR KEY SHARE SKIP LOCKED");
	STATEMENT(set_array, RUNS_HOST_CODE,
			  "UPDATE public.live_specs SET writes_to = $2 WHERE id::macaddr8 = $1");
	STATEMENT(delete_edges, RUNS_HOST_CODE,
			  "DELETE FROM public.live_spec_flows "
			  "WHERE source_id::macaddr8 = $1 AND flow_type::text = 'capture'");
	STATEMENT(add_edges, RUNS_HOST_CODE,
			  "INSERT INTO public.live_spec_flows (source_id, target_id, flow_type) "
			  "SELECT $1, id, 'capture' FROM public.live_specs "
			  "WHERE catalog_name::text = ANY ($2)");
	Arg id = arg_id(before->id);
	Arg targets = arg_datum(TEXTARRAYOID, before->writes_to);

	/* An edge's foreign key would wait for a reader's commit, which may be waiting for ours. */
	if (query_run(&lock_targets, ARGS(targets)) < query_run(&find_targets, ARGS(targets)))
		report_concurrent_change(psprintf("a collection of %s", before->name));

	query_run(&set_array, ARGS(id, targets));
	query_run(&delete_edges, ARGS(id));
	query_run(&add_edges, ARGS(id, targets));
}
