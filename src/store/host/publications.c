/*
 * publications.c
 *		Queries of the host's publications.
 *
 * They select every column, because only newer hosts have draft_content_hash.
 */
#include "postgres.h"

#include "json/span.h"
#include "store/host.h"
#include "store/query.h"

/* NULL if there is no row. */
FlowPublication *
host_read_publication(const Row *row)
{
	FlowPublication *publication;
	const char *status;

	if (row == NULL)
		return NULL;

	status = span_string(span_member(span_of_cstring(row_text(row, "job_status")), "type"));
	if (status == NULL)
		status = "unknown";

	publication = palloc(sizeof(FlowPublication));
	*publication = (FlowPublication){.id = row_id(row, "id"),
									 .draft_id = row_id(row, "draft_id"),
									 .pub_id = row_id(row, "pub_id"),
									 .user_id = row_text(row, "user_id"),
									 .status = status,
									 .created_at = row_int64(row, "created_at"),
									 .queued = strcmp(status, "queued") == 0,
									 .committed = strcmp(status, "success") == 0 &&
												  !row_bool(row, "dry_run"),
									 .sealed = row_has_value(row, "draft_content_hash")};
	return publication;
}

/* The publication may be NULL. */
Cause
publication_cause(const FlowPublication *publication)
{
	if (publication == NULL)
		return (Cause){0};

	/* One that has not been committed has a pub_id all the same, from the column's default. */
	return (Cause){publication->committed ? publication->pub_id : 0, publication->id,
				   publication->draft_id};
}

/* The publication that this transaction commits, or NULL if a controller is at work. */
FlowPublication *
host_this_publication(void)
{
	const Note *note = notes_latest(NOTE_PUBLICATION);

	return note ? host_read_publication(&note->new_row) : NULL;
}

FlowPublication *
host_publication(FlowId id)
{
	STATEMENT(query, ON_HOST, "SELECT * FROM public.publications WHERE id = $1");

	return host_read_publication(query_row(&query, ARGS(arg_id(id))));
}

/*
 * A draft's publications, oldest first.  The host has no index for this, so ask only about a
 * draft that Prepare has edited.
 */
List *
host_publications_of(FlowId draft_id)
{
	STATEMENT(query, ON_HOST | SEES_LATEST,
			  "SELECT * FROM public.publications "
			  "WHERE draft_id = $1 ORDER BY created_at, id");
	List *publications = query_rows(&query, ARGS(arg_id(draft_id)));
	ListCell *cell;

	foreach(cell, publications)
		lfirst(cell) = host_read_publication(lfirst(cell));
	return publications;
}

/* Queues a publication of a draft, by its owner. */
FlowId
host_publish(FlowId draft_id, const char *detail)
{
	STATEMENT(query, RUNS_HOST_CODE,
			  "INSERT INTO public.publications (user_id, draft_id, dry_run, detail) "
			  "SELECT user_id, id, false, $2 FROM public.drafts "
			  "WHERE id::macaddr8 = $1 RETURNING id");

	return row_id(query_row(&query, ARGS(arg_id(draft_id), arg_text(detail))), "id");
}
