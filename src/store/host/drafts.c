/*
 * drafts.c
 *		Queries of the host's drafts.
 */
#include "postgres.h"

#include "json/json.h"
#include "store/host.h"
#include "store/query.h"

#define SELECT_DRAFT_SPECS \
	"SELECT catalog_name, spec_type, spec, expect_pub_id, updated_at " \
	"FROM public.draft_specs WHERE draft_id = $1 "

#define SELECT_MATERIALIZATIONS \
	"SELECT catalog_name FROM public.draft_specs " \
	"WHERE draft_id = $1 AND spec_type = 'materialization'"
#define SELECT_OWNER "SELECT user_id FROM public.drafts WHERE id = $1"

/* FOR UPDATE would conflict with the foreign key of the errors that a publication inserts. */
#define LOCK_DRAFT SELECT_OWNER " FOR NO KEY UPDATE"

/* NULL if there is no row. */
DraftSpec *
host_read_draft_spec(const Row *row)
{
	DraftSpec *drafted;

	if (row == NULL)
		return NULL;

	drafted = palloc(sizeof(DraftSpec));
	*drafted = (DraftSpec){.name = row_text(row, "catalog_name"),
						   .type = host_spec_type(row),
						   .spec = row_json(row, "spec"),
						   .expect_pub_id = row_id(row, "expect_pub_id"),
						   .updated_at = row_int64(row, "updated_at")};

	/* JSON null deletes a spec, just as SQL's does. */
	if (!span_is_set(span_of_text(stored_json(&drafted->spec))))
		drafted->spec = (StoredJson){0};
	return drafted;
}

/* NULL if there is no such draft. */
const char *
host_draft_owner(FlowId draft_id)
{
	STATEMENT(query, ON_HOST, SELECT_OWNER);
	Row *row = query_row(&query, ARGS(arg_id(draft_id)));

	return row ? row_text(row, "user_id") : NULL;
}

/* Returns false if someone else has the lock.  The owner is NULL if there is no such draft. */
bool
host_lock_draft(FlowId draft_id, Wait wait, const char **owner)
{
	STATEMENT(waiting, ON_HOST, LOCK_DRAFT);
	STATEMENT(skipping, ON_HOST, LOCK_DRAFT " SKIP LOCKED");
	Row *row = query_row(wait == WAIT ? &waiting : &skipping, ARGS(arg_id(draft_id)));

	*owner = row ? row_text(row, "user_id") : NULL;
	return row != NULL || host_draft_owner(draft_id) == NULL;
}

/* Keeps a draft from being deleted.  False if it is gone, or on its way. */
bool
host_pin_draft(FlowId draft_id)
{
	STATEMENT(query, ON_HOST, SELECT_OWNER " FOR KEY SHARE SKIP LOCKED");

	return query_run(&query, ARGS(arg_id(draft_id))) > 0;
}

/* Locks those that are free.  Returns the name of one that is not, or NULL. */
const char *
host_lock_drafted_materializations(FlowId draft_id)
{
	STATEMENT(query, ON_HOST,
			  "WITH locked AS (" SELECT_MATERIALIZATIONS
			  " FOR NO KEY UPDATE SKIP LOCKED) " SELECT_MATERIALIZATIONS
			  " EXCEPT TABLE locked");
	Row *row = query_row(&query, ARGS(arg_id(draft_id)));

	return row ? row_text(row, "catalog_name") : NULL;
}

/* All of a draft but its captures. */
List *
host_draft_specs(FlowId draft_id)
{
	STATEMENT(query, ON_HOST,
			  SELECT_DRAFT_SPECS "AND spec_type IS DISTINCT FROM 'capture' "
								 "ORDER BY catalog_name COLLATE \"C\"");
	List *specs = query_rows(&query, ARGS(arg_id(draft_id)));
	ListCell *cell;

	foreach(cell, specs)
		lfirst(cell) = host_read_draft_spec(lfirst(cell));
	return specs;
}

/* NULL if the draft does not have the name. */
DraftSpec *
host_draft_spec(FlowId draft_id, const char *name)
{
	STATEMENT(query, ON_HOST | SEES_LATEST, SELECT_DRAFT_SPECS "AND catalog_name = $2");

	return host_read_draft_spec(query_row(&query, ARGS(arg_id(draft_id), arg_text(name))));
}

DraftSpec *
host_lock_draft_spec(FlowId draft_id, const char *name)
{
	STATEMENT(query, ON_HOST, SELECT_DRAFT_SPECS "AND catalog_name = $2 FOR NO KEY UPDATE");

	return host_read_draft_spec(query_row(&query, ARGS(arg_id(draft_id), arg_text(name))));
}

FlowId
host_create_draft(const char *user_id, const char *detail)
{
	STATEMENT(query, RUNS_HOST_CODE,
			  "INSERT INTO public.drafts (user_id, detail) VALUES ($1::uuid, $2) RETURNING id");

	return row_id(query_row(&query, ARGS(arg_text(user_id), arg_text(detail))), "id");
}

void
host_delete_draft(FlowId draft_id)
{
	STATEMENT(query, RUNS_HOST_CODE, "DELETE FROM public.drafts WHERE id::macaddr8 = $1");

	query_run(&query, ARGS(arg_id(draft_id)));
}

/*
 * Drafts a new model for a live spec, such that its publication fails if anyone changes that
 * spec first.  Returns false if the draft has the name already.
 */
bool
host_add_draft_spec(FlowId draft_id, const LiveSpec *live, const text *spec, const char *detail)
{
	STATEMENT(query, RUNS_HOST_CODE,
			  "INSERT INTO public.draft_specs "
			  "(draft_id, catalog_name, spec_type, spec, expect_pub_id, detail) "
			  "SELECT $1, catalog_name, spec_type, $3, $4, $5 FROM public.live_specs "
			  "WHERE id::macaddr8 = $2 ON CONFLICT DO NOTHING");

	return query_run(&query, ARGS(arg_id(draft_id), arg_id(live->id), arg_json(spec),
								  arg_id(live->last_pub_id), arg_text(detail))) > 0;
}

void
host_set_draft_spec(FlowId draft_id, const char *name, const text *spec)
{
	STATEMENT(query, RUNS_HOST_CODE,
			  "UPDATE public.draft_specs SET spec = $3 "
			  "WHERE draft_id::macaddr8 = $1 AND catalog_name::text = $2");

	query_run(&query, ARGS(arg_id(draft_id), arg_text(name), arg_json(spec)));
}

void
host_delete_draft_spec(FlowId draft_id, const char *name)
{
	STATEMENT(query, RUNS_HOST_CODE,
			  "DELETE FROM public.draft_specs "
			  "WHERE draft_id::macaddr8 = $1 AND catalog_name::text = $2");

	query_run(&query, ARGS(arg_id(draft_id), arg_text(name)));
}

void
host_add_draft_error(FlowId draft_id, const char *scope, const char *detail)
{
	STATEMENT(query, RUNS_HOST_CODE,
			  "INSERT INTO public.draft_errors (draft_id, scope, detail) VALUES ($1, $2, $3)");

	query_run(&query, ARGS(arg_id(draft_id), arg_text(scope), arg_text(detail)));
}

/* One of the reasons why the draft's last publication failed, or NULL. */
const char *
host_draft_error(FlowId draft_id)
{
	STATEMENT(query, ON_HOST,
			  "SELECT min(detail) FROM public.draft_errors WHERE draft_id = $1");

	return row_text(query_row(&query, ARGS(arg_id(draft_id))), "min");
}
