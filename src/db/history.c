/*
 * history.c
 *		The history that a spec's owner can read, and amending a live spec with it.
 *
 * The row of a spec's last_pub_id always has the model that is stored.  An amendment that changes
 * what the model means adds a row, unless this transaction has added one.  Any other keeps
 * last_pub_id, so that no editor goes stale, and revises that row.
 */
#include "postgres.h"

#include "access/xact.h"

#include "db/history.h"
#include "db/users.h"

#define SELECT_HISTORY \
	"SELECT pub_id, published_at, coalesce(detail, '') AS detail, spec, " \
	"CASE WHEN published_at >= now() THEN h.xmin END AS added_in, " \
	"(SELECT email::text = $3 FROM auth.users u WHERE u.id = h.user_id) AS by_system " \
	"FROM public.publication_specs h WHERE live_spec_id = $1 "

#define MSG_PLACED "The entries of the bindings are as they were before this build."
#define MSG_OVERTAKEN \
	"This publication was under way during the automatic change before it, and has " \
	"replaced that change."

/* An id as an argument.  Unlike arg_id(), this does not turn zero into null. */
static Arg
at_pub_id(FlowId pub_id)
{
	return arg_datum(MACADDR8OID, flow_id_to_datum(pub_id));
}

/* Runs a variant of SELECT_HISTORY, with "position" for $2, and returns a list of HistoryRow. */
static List *
read_history(Statement *query, const LiveSpec *live, Arg position)
{
	List *history = NIL;

	foreach_ptr(
		const Row, row,
		query_rows(query, ARGS(arg_id(live->id), position, arg_text(flowrules_system_user))))
	{
		TransactionId writer = DatumGetTransactionId(row_datum(row, "added_in", XIDOID));

		history =
			lappend(history, palloc_copy(HistoryRow, .pub_id = row_id(row, "pub_id"),
										 .published_at = row_time(row, "published_at"),
										 .detail = row_text(row, "detail"),
										 .by_system = row_bool(row, "by_system"),
										 .is_new = TransactionIdIsCurrentTransactionId(writer),
										 .spec = row_json(row, "spec")));
	}
	return history;
}

/* The spec's history row for a publication, or NULL if that did not change the spec. */
HistoryRow *
host_history_at(const LiveSpec *live, FlowId pub_id)
{
	STATEMENT(query, ON_HOST, SELECT_HISTORY "AND pub_id = $2");

	return first_or_null(read_history(&query, live, at_pub_id(pub_id)));
}

/* The spec as it was before a publication, or NULL. */
HistoryRow *
host_history_before(const LiveSpec *live, FlowId pub_id)
{
	STATEMENT(query, ON_HOST, SELECT_HISTORY "AND pub_id < $2 ORDER BY pub_id DESC LIMIT 1");

	return first_or_null(read_history(&query, live, at_pub_id(pub_id)));
}

/* The next page of history after a publication, or from the start if pub_id is zero. */
List *
host_history_after(const LiveSpec *live, FlowId pub_id)
{
	STATEMENT(query, ON_HOST, SELECT_HISTORY "AND pub_id > $2 ORDER BY pub_id LIMIT 64");

	return read_history(&query, live, at_pub_id(pub_id));
}

/*
 * Adds a history row as the system user, and returns its id.  That id is higher than "above",
 * and than all the spec's earlier ones.  A fresh id alone might not be, since the agent's clock
 * may be ahead of ours.
 */
static FlowId
add_history(const LiveSpec *live, FlowId above, const text *spec, const char *detail)
{
	STATEMENT(ids, RUNS_HOST_CODE,
			  "SELECT internal.id_generator() AS fresh, "
			  "(SELECT pub_id FROM public.publication_specs "
			  " WHERE live_spec_id::macaddr8 = $1 ORDER BY pub_id DESC LIMIT 1) AS latest");
	STATEMENT(insert, RUNS_HOST_CODE,
			  "INSERT INTO public.publication_specs "
			  "(live_spec_id, pub_id, detail, published_at, spec, spec_type, user_id) "
			  "SELECT $1, $2, $3, clock_timestamp(), $4, spec_type, $5::uuid "
			  "FROM public.live_specs WHERE id::macaddr8 = $1");
	Row *row = query_row(&ids, ARGS(arg_id(live->id)));
	FlowId fresh = row_id(row, "fresh");
	FlowId latest = row_id(row, "latest");
	FlowId highest = Max(latest, above);
	FlowId pub_id = Max(fresh, highest + 1);

	query_run(&insert, ARGS(arg_id(live->id), arg_id(pub_id), arg_text(detail), arg_json(spec),
							arg_text(host_system_user())));
	return pub_id;
}

/* A row's detail without the lines that are untrue, and with the reason at its end. */
static char *
revised_detail(const HistoryRow *row, const Amendment *amendment)
{
	char *rest = pstrdup(row->detail);
	StringInfoData detail;

	initStringInfo(&detail);
	while (rest != NULL)
	{
		const char *line = strsep(&rest, "\n");

		if (!name_set_has(amendment->untrue, line))
			appendStringInfo(&detail, "%s%s", detail.len > 0 ? "\n" : "", line);
	}
	if (amendment->reason != NULL)
		appendStringInfo(&detail, "%s" SIGNATURE "%s", detail.len > 0 ? "\n" : "",
						 amendment->reason);
	return detail.data;
}

/* Gives a history row the amendment's words, and its model if it has one. */
static void
revise_history(const HistoryRow *row, const Amendment *amendment)
{
	STATEMENT(query, RUNS_HOST_CODE,
			  "UPDATE public.publication_specs SET spec = coalesce($3, spec), detail = $4 "
			  "WHERE live_spec_id::macaddr8 = $1 AND pub_id::macaddr8 = $2");

	query_run(&query,
			  ARGS(arg_id(amendment->live->id), at_pub_id(row->pub_id),
				   arg_json(amendment->spec), arg_text(revised_detail(row, amendment))));
}

/* Deletes the row of the spec's last publication. */
void
host_delete_history(const LiveSpec *live)
{
	STATEMENT(query, RUNS_HOST_CODE,
			  "DELETE FROM public.publication_specs "
			  "WHERE live_spec_id::macaddr8 = $1 AND pub_id::macaddr8 = $2");

	query_run(&query, ARGS(arg_id(live->id), arg_id(live->last_pub_id)));
}

/*
 * Writes the amendment into an existing history row.  Returns pub_id, or zero if there is no
 * such row.
 */
static FlowId
add_note(const Amendment *amendment, FlowId pub_id)
{
	const HistoryRow *row = host_history_at(amendment->live, pub_id);

	if (row == NULL)
		return 0;
	revise_history(row, amendment);
	return pub_id;
}

/*
 * Stores a model that means what the spec meant before, under its earlier last_pub_id.  Returns
 * the id of the history row that was revised, or zero.
 *
 * If the agent has published the spec only to fix what the amendment takes back, its row goes.
 * updated_at and the hash stay as it wrote them, or the controller would touch the spec again.
 */
static FlowId
store_same_meaning(const Amendment *amendment)
{
	const LiveSpec *live = amendment->live;
	const LiveSpec *before = amendment->before ? amendment->before : live;
	bool is_same_text =
		span_same_bytes(span_of_text(amendment->spec), span_of_text(stored_json(before->spec)));

	if (live->last_pub_id != before->last_pub_id)
		host_delete_history(live);
	host_set_model(live, amendment->spec, before->last_pub_id);
	if (is_same_text && amendment->reason == NULL)
		return 0;
	return add_note(amendment, before->last_pub_id);
}

/*
 * Stores a model with a new meaning, and returns the id of its history row.  That is the row
 * which this transaction has added, if there is one, or else a new row.
 */
static FlowId
store_new_meaning(const Amendment *amendment)
{
	const LiveSpec *live = amendment->live;
	const HistoryRow *last = host_history_at(live, live->last_pub_id);
	bool last_is_new = last != NULL && last->is_new;
	FlowId earlier = amendment->before ? amendment->before->last_pub_id : 0;
	FlowId pub_id = live->last_pub_id;

	if (last_is_new)
		revise_history(last, amendment);

	/* A build that was under way when the spec was last amended has the lower id. */
	if (!last_is_new || pub_id < earlier)
		pub_id = add_history(
			live, Max(pub_id, earlier), amendment->spec,
			psprintf(SIGNATURE "%s", amendment->reason ? amendment->reason : MSG_PLACED));
	host_set_model(live, amendment->spec, pub_id);
	return pub_id;
}

/*
 * Has the history a row above the spec's earlier last_pub_id, other than its current one?  A
 * build that overtook an amendment during a pause leaves the spec with such an older id.
 */
static bool
has_later_history(const Amendment *amendment)
{
	const LiveSpec *live = amendment->live;
	const LiveSpec *before = amendment->before ? amendment->before : live;

	foreach_ptr(const HistoryRow, row, host_history_after(live, before->last_pub_id))
	{
		if (row->pub_id != live->last_pub_id)
			return true;
	}
	return false;
}

/*
 * Changes a live spec, its history and its build as the amendment says.  Returns the id of the
 * history row that explains the change, or zero if none was needed.
 */
FlowId
amend(const Amendment *amendment)
{
	FlowId pub_id = 0;

	if (amendment->spec != NULL)
	{
		if (amendment->keeps_pub_id && !has_later_history(amendment))
			pub_id = store_same_meaning(amendment);
		else
			pub_id = store_new_meaning(amendment);
	}
	else if (amendment->reason != NULL)
		pub_id = add_note(amendment, amendment->live->last_pub_id);

	if (amendment->rewind && amendment->before != NULL)
		host_rewind(amendment->before);
	if (amendment->rebuild)
		host_spoil_hash(amendment->live);
	return pub_id;
}

/*
 * Adds a history row if the agent's write has lowered the spec's last_pub_id, as a build does
 * that was under way during an amendment.  Unless a rule has amended the spec again, its
 * history would otherwise end with a model that is no longer live.
 */
void
amend_if_overtaken(const Write *write, const Cause *cause)
{
	LiveSpec *live;

	if (!write_overtakes_amendment(write))
		return;

	live = host_live_spec(write->after->name, write->after->type);
	if (live == NULL || live->last_pub_id >= write->before->last_pub_id)
		return;

	(void) amend(&(Amendment){.live = live,
							  .before = write->before,
							  .spec = stored_json(live->spec),
							  .reason = MSG_OVERTAKEN});
	log_event(cause,
			  (Event){.name = live->name, .action = "overtaken", .detail = MSG_OVERTAKEN});
}
