/*
 * history.c
 *		Queries of publication_specs, the history that a spec's owner can read.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/pg_type.h"

#include "flowrules.h"
#include "store/host.h"
#include "store/query.h"

#define SELECT_HISTORY \
	"SELECT pub_id, published_at, detail, spec, h.xmin AS written_in, " \
	"(SELECT email::text = $3 FROM auth.users u WHERE u.id = h.user_id) AS by_system " \
	"FROM public.publication_specs h WHERE live_spec_id = $1 "

#define AUTO_DISCOVER_DETAIL "auto-discover changes ("

/* Unlike arg_id(), takes zero as it is. */
static Arg
at_pub_id(FlowId pub_id)
{
	return arg_datum(MACADDR8OID, flow_id_to_datum(pub_id));
}

static Arg
at_moment(TimestampTz moment)
{
	return (Arg){Int64GetDatum(moment), TIMESTAMPTZOID, false};
}

static List *
read_history(Statement *query, const LiveSpec *live, Arg position)
{
	List *rows =
		query_rows(query, ARGS(arg_id(live->id), position, arg_text(flowrules_system_user)));
	ListCell *cell;

	foreach(cell, rows)
	{
		const Row *row = lfirst(cell);
		HistoryRow *history = palloc(sizeof(HistoryRow));
		TransactionId writer = DatumGetTransactionId(row_datum(row, "written_in"));

		*history = (HistoryRow){.pub_id = row_id(row, "pub_id"),
								.published_at = row_int64(row, "published_at"),
								.detail = row_text(row, "detail"),
								.by_system = row_bool(row, "by_system"),
								.is_new = TransactionIdIsCurrentTransactionId(writer),
								.spec = row_json(row, "spec")};
		lfirst(cell) = history;
	}
	return rows;
}

/* NULL if that publication did not change the spec. */
HistoryRow *
host_history_at(const LiveSpec *live, FlowId pub_id)
{
	STATEMENT(query, ON_HOST, SELECT_HISTORY "AND pub_id = $2");
	List *rows = read_history(&query, live, at_pub_id(pub_id));

	return rows ? linitial(rows) : NULL;
}

/* The spec as it was before a publication, or NULL. */
HistoryRow *
host_history_before(const LiveSpec *live, FlowId pub_id)
{
	STATEMENT(query, ON_HOST, SELECT_HISTORY "AND pub_id < $2 ORDER BY pub_id DESC LIMIT 1");
	List *rows = read_history(&query, live, at_pub_id(pub_id));

	return rows ? linitial(rows) : NULL;
}

/* The spec as it was just before a moment, or NULL. */
HistoryRow *
host_history_as_of(const LiveSpec *live, TimestampTz moment)
{
	STATEMENT(query, ON_HOST,
			  SELECT_HISTORY "AND published_at < $2 ORDER BY pub_id DESC LIMIT 1");
	List *rows = read_history(&query, live, at_moment(moment));

	return rows ? linitial(rows) : NULL;
}

/* The next page of history after a publication, or from the start if pub_id is zero. */
List *
host_history_after(const LiveSpec *live, FlowId pub_id)
{
	STATEMENT(query, ON_HOST, SELECT_HISTORY "AND pub_id > $2 ORDER BY pub_id LIMIT 64");

	return read_history(&query, live, at_pub_id(pub_id));
}

/* Has anyone but the system user published the spec since this moment? */
bool
host_edited_since(const LiveSpec *live, TimestampTz moment)
{
	STATEMENT(query, ON_HOST,
			  "SELECT FROM public.publication_specs "
			  "WHERE live_spec_id = $1 AND published_at > $2 "
			  "AND user_id IS DISTINCT FROM $3::uuid LIMIT 1");

	return query_run(&query, ARGS(arg_id(live->id), at_moment(moment),
								  arg_text(host_system_user(true)))) > 0;
}

/*
 * Anyone can write that detail, but only a controller or the system user can do it as that
 * user.
 */
bool
history_is_auto_discover(const HistoryRow *row)
{
	return row != NULL && row->by_system && row->detail != NULL &&
		   strncmp(row->detail, AUTO_DISCOVER_DETAIL, strlen(AUTO_DISCOVER_DETAIL)) == 0;
}

/*
 * Adds a row as the system user, and returns its id.  The agent's clock may be ahead of ours,
 * so a fresh id is not always above "above" and all the spec's earlier ones.
 */
FlowId
host_add_history(const LiveSpec *live, FlowId above, const text *spec, const char *detail)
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
							arg_text(host_system_user(false))));
	return pub_id;
}

/* Makes the row of the spec's last publication hold this model, and adds to its detail. */
void
host_revise_history(const LiveSpec *live, const text *spec, const char *addition)
{
	STATEMENT(query, RUNS_HOST_CODE,
			  "UPDATE public.publication_specs "
			  "SET spec = $3, detail = coalesce(nullif(detail, '') || chr(10), '') || $4 "
			  "WHERE live_spec_id::macaddr8 = $1 AND pub_id::macaddr8 = $2");

	query_run(&query, ARGS(arg_id(live->id), arg_id(live->last_pub_id), arg_json(spec),
						   arg_text(addition)));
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
