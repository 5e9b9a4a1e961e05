/*
 * capture_drafts.c
 *		Queries of the drafts that discovers write, and of those that recoveries do.
 */
#include "postgres.h"

#include "db/capture_drafts.h"

/*
 * Removes the copy of a live collection that a discover has drafted in this transaction.  One that
 * it created, and so expects not to exist, stays.
 */
void
host_remove_discovered_copy(FlowId draft_id, const char *collection)
{
	STATEMENT(query, RUNS_HOST_CODE,
			  "DELETE FROM public.draft_specs WHERE draft_id::macaddr8 = $1 "
			  "AND catalog_name::text = $2 AND created_at = now() "
			  "AND expect_pub_id::macaddr8 > '00:00:00:00:00:00:00:00'");

	query_run(&query, ARGS(arg_id(draft_id), arg_text(collection)));
}

bool
host_user_exists(const char *user_id)
{
	STATEMENT(query, ON_HOST, "SELECT FROM auth.users WHERE id = $1::uuid");

	return query_run(&query, ARGS(arg_text(user_id))) > 0;
}

/*
 * Makes flowrules_prepare_staged immediate, if it is attached.  Writing a draft fires that
 * trigger, and our queries of the host are restricted operations, which may defer none.
 */
static void
fire_staging_trigger_at_once(void)
{
	STATEMENT(exists, ON_STATE,
			  "SELECT FROM flowrules._triggers "
			  "WHERE name = 'flowrules_prepare_staged' AND state <> 'missing'");
	STATEMENT(set, ON_HOST, "SET CONSTRAINTS public.flowrules_prepare_staged IMMEDIATE");

	if (query_run(&exists, NO_ARGS) > 0)
		query_run(&set, NO_ARGS);
}

/*
 * The id of the user's draft in which the capture has this mark for its detail, or of a new
 * draft.  The dashboard opens the draft whose detail is the capture's name and which was
 * updated last.
 */
FlowId
host_open_capture_draft(const char *capture, const char *user_id, const char *mark)
{
	STATEMENT(
		reuse, RUNS_HOST_CODE,
		"UPDATE public.drafts d SET updated_at = clock_timestamp() "
		"WHERE user_id = $2::uuid AND detail = $1 AND EXISTS (SELECT FROM public.draft_specs s "
		"  WHERE s.draft_id::macaddr8 = d.id::macaddr8 AND s.catalog_name::text = $1 "
		"  AND s.detail = $3) RETURNING id");
	STATEMENT(create, RUNS_HOST_CODE,
			  "INSERT INTO public.drafts (detail, user_id) VALUES ($1, $2::uuid) RETURNING id");
	const Row *row;

	fire_staging_trigger_at_once();
	row = query_row(&reuse, ARGS(arg_text(capture), arg_text(user_id), arg_text(mark)));
	if (row == NULL)
		row = query_row(&create, ARGS(arg_text(capture), arg_text(user_id)));
	return row_id(row, "id");
}
