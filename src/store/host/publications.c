/*
 * publications.c
 *		Queries of the host's publications.
 *
 * They select every column, because only newer hosts have draft_content_hash.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/jsonb.h"

#include "store/host.h"
#include "store/query.h"

/* This and the next two never raise, even if the host has lost a column. */
static const char *
job_status(const Row *row)
{
	JsonbValue type;
	Jsonb *status;

	if (!row_has_value(row, "job_status") || row_base_type(row, "job_status") != JSONBOID)
		return "unknown";

	status = DatumGetJsonbP(row_datum(row, "job_status"));
	if (!JB_ROOT_IS_OBJECT(status) ||
		!getKeyJsonValueFromContainer(&status->root, "type", strlen("type"), &type) ||
		type.type != jbvString)
		return "unknown";
	return pnstrdup(type.val.string.val, type.val.string.len);
}

bool
publication_is_queued(const Row *row)
{
	return strcmp(job_status(row), "queued") == 0;
}

/* A dry run that passes is a success too. */
bool
publication_is_committed(const Row *row)
{
	return strcmp(job_status(row), "success") == 0 && row_has_value(row, "dry_run") &&
		   !row_bool(row, "dry_run");
}

/* NULL if there is no row. */
FlowPublication *
host_read_publication(const Row *row)
{
	FlowPublication *publication;

	if (row == NULL)
		return NULL;

	publication = palloc(sizeof(FlowPublication));
	*publication = (FlowPublication){.id = row_id(row, "id"),
									 .draft_id = row_id(row, "draft_id"),
									 .pub_id = row_id(row, "pub_id"),
									 .user_id = row_text(row, "user_id"),
									 .status = job_status(row),
									 .created_at = row_int64(row, "created_at"),
									 .queued = publication_is_queued(row),
									 .committed = publication_is_committed(row),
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
