/*
 * history.c
 *		The history that a spec's owner can read, and amending a live spec with it.
 *
 * A spec gets one history row in a transaction, whose model is the one that is stored.  If the
 * agent or an earlier amendment has added that row, it is revised.  An older one only gets notes.
 */
#include "postgres.h"

#include "access/xact.h"

#include "db/history.h"

#define SELECT_HISTORY \
	"SELECT pub_id, published_at, coalesce(detail, '') AS detail, spec, " \
	"CASE WHEN published_at >= now() THEN h.xmin END AS added_in, " \
	"(SELECT email::text = $3 FROM auth.users u WHERE u.id = h.user_id) AS by_system " \
	"FROM public.publication_specs h WHERE live_spec_id = $1 "

#define MSG_OVERTAKEN \
	"This publication was under way during the automatic change before it, and has " \
	"replaced that change."

/* The id of the user that the controllers act as. */
static const char *
system_user_id(void)
{
	STATEMENT(query, ON_HOST, "SELECT id FROM auth.users WHERE email = $1 ORDER BY id");
	Row *row = query_row(&query, ARGS(arg_text(flowrules_system_user)));

	if (row == NULL)
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_OBJECT),
				 errmsg("flowrules cannot find the system user \"%s\"", flowrules_system_user),
				 errhint("Set flowrules.system_user to its e-mail address in auth.users.")));
	return row_text(row, "id");
}

/* Unlike arg_id(), takes zero as it is. */
static Arg
at_pub_id(FlowId pub_id)
{
	return arg_datum(MACADDR8OID, flow_id_to_datum(pub_id));
}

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

/* NULL if that publication did not change the spec. */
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

/* The spec just before a moment, and each change since.  Ids need not be in this order. */
List *
host_history_since(const LiveSpec *live, TimestampTz moment)
{
	STATEMENT(query, ON_HOST,
			  SELECT_HISTORY
			  "AND published_at >= (SELECT coalesce(max(published_at), $2) "
			  "FROM public.publication_specs WHERE live_spec_id = $1 AND published_at < $2) "
			  "ORDER BY published_at, pub_id");

	return read_history(&query, live, arg_time(moment));
}

/* The next page of history after a publication, or from the start if pub_id is zero. */
List *
host_history_after(const LiveSpec *live, FlowId pub_id)
{
	STATEMENT(query, ON_HOST, SELECT_HISTORY "AND pub_id > $2 ORDER BY pub_id LIMIT 64");

	return read_history(&query, live, at_pub_id(pub_id));
}

/*
 * Adds a row as the system user, and returns its id.  The agent's clock may be ahead of ours,
 * so a fresh id is not always above "above" and all the spec's earlier ones.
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
							arg_text(system_user_id())));
	return pub_id;
}

/* Adds to the detail of the spec's last publication, and gives it this model unless NULL. */
static bool
revise_history(const LiveSpec *live, const text *spec, const char *addition)
{
	STATEMENT(query, RUNS_HOST_CODE,
			  "UPDATE public.publication_specs SET spec = coalesce($3, spec), "
			  "  detail = coalesce(nullif(detail, '') || chr(10), '') || $4 "
			  "WHERE live_spec_id::macaddr8 = $1 AND pub_id::macaddr8 = $2");

	return query_run(&query, ARGS(arg_id(live->id), arg_id(live->last_pub_id), arg_json(spec),
								  arg_text(addition))) > 0;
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

/* Stores the model and explains it.  Returns the id of the history row that does so, if any. */
static FlowId
store_model(const Amendment *amendment)
{
	const LiveSpec *live = amendment->live;
	const char *detail = psprintf(SIGNATURE "%s", amendment->reason);
	FlowId earlier = amendment->before ? amendment->before->last_pub_id : 0;
	FlowId pub_id = live->last_pub_id;
	const HistoryRow *last;
	bool last_is_new;

	if (amendment->spec == NULL)
		return revise_history(live, NULL, detail) ? pub_id : 0;

	last = host_history_at(live, pub_id);
	last_is_new = last != NULL && last->is_new;

	/*
	 * Nothing has changed after all, so the history need not grow.  updated_at and the hash
	 * stay as the agent wrote them, or its controller would touch the spec again and again.
	 */
	if (amendment->is_round_trip && amendment->before != NULL)
	{
		if (last_is_new && pub_id != earlier)
			host_delete_history(live);
		host_set_model(live, stored_json(amendment->before->spec), earlier);
		return 0;
	}

	if (last_is_new)
		(void) revise_history(live, amendment->spec, detail);
	else if (amendment->continues_last && last != NULL && last->by_system &&
			 has_prefix(last->detail, SIGNATURE))
	{
		detail = psprintf("%s\n%s", last->detail, amendment->reason);
		host_delete_history(live);
	}

	/* A build that was under way when the spec was last amended has the lower id. */
	if (!last_is_new || pub_id < earlier)
		pub_id = add_history(live, Max(pub_id, earlier), amendment->spec, detail);
	host_set_model(live, amendment->spec, pub_id);
	return pub_id;
}

/* Returns the id of the history row that explains the change, or zero if none was needed. */
FlowId
amend(const Amendment *amendment)
{
	FlowId pub_id = amendment->reason ? store_model(amendment) : 0;

	if (amendment->rewind && amendment->before != NULL)
		host_rewind(amendment->before);
	if (amendment->rebuild)
		host_spoil_hash(amendment->live);
	return pub_id;
}

/*
 * A build that was under way during an amendment writes a lower last_pub_id over it.  If no
 * rule has amended the spec again, its history would end with a model that is no longer live.
 */
void
amend_if_overtaken(const Write *write, const Cause *cause)
{
	LiveSpec *live;

	if (write->before == NULL || write->after->last_pub_id >= write->before->last_pub_id)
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
