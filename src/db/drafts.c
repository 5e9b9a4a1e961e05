/*
 * drafts.c
 *		Queries of the host's drafts.
 */
#include "postgres.h"

#include "db/drafts.h"

#define SELECT_DRAFT_SPECS \
	"SELECT catalog_name, spec_type, spec, expect_pub_id, created_at " \
	"FROM public.draft_specs WHERE draft_id = $1 "
#define SELECT_MATERIALIZATIONS \
	"SELECT catalog_name FROM public.draft_specs " \
	"WHERE draft_id = $1 AND spec_type = 'materialization'"
#define SELECT_OWNER "SELECT user_id FROM public.drafts WHERE id = $1"

/* FOR UPDATE would conflict with the foreign key of the errors that a publication inserts. */
#define LOCK_DRAFT SELECT_OWNER " FOR NO KEY UPDATE"

/* Reads a row of draft_specs.  NULL if the row is NULL. */
DraftSpec *
host_read_draft_spec(const Row *row)
{
	if (row == NULL)
		return NULL;
	return palloc_copy(DraftSpec, .name = row_text(row, "catalog_name"),
					   .type = host_spec_type(row), .spec = row_json(row, "spec"),
					   .is_checked = row_has_value(row, "expect_pub_id", ANYOID),
					   .expect_pub_id = row_id(row, "expect_pub_id"),
					   .created_at = row_time(row, "created_at"));
}

/* The drafted model.  NULL if "drafted" is, or if it deletes the spec with SQL's or JSON's null. */
const text *
draft_spec_model(const DraftSpec *drafted)
{
	const text *spec = drafted ? stored_json(drafted->spec) : NULL;

	return span_is_set(span_of_text(spec)) ? spec : NULL;
}

/* Runs a variant of SELECT_OWNER.  Returns the user's id, or NULL if it finds no row. */
static const char *
find_owner(Statement *query, FlowId draft_id)
{
	return first_or_null(query_texts(query, ARGS(arg_id(draft_id))));
}

/* The id of the draft's user, or NULL if there is no such draft. */
const char *
host_draft_owner(FlowId draft_id)
{
	STATEMENT(query, ON_HOST, SELECT_OWNER);

	return find_owner(&query, draft_id);
}

/* Locks a draft against Prepare and Undo.  False if someone else has it. */
bool
host_try_lock_draft(FlowId draft_id)
{
	STATEMENT(query, ON_HOST, LOCK_DRAFT " SKIP LOCKED");

	return find_owner(&query, draft_id) != NULL || host_draft_owner(draft_id) == NULL;
}

typedef struct DraftLock
{
	FlowId draft_id;
	const char *busy; /* a drafted spec that someone else has locked */
} DraftLock;

/*
 * One attempt to lock a draft's materializations, as a Subxact.  If one is busy, this notes its
 * name and returns false, which frees the others.  The next attempt first waits for that one.
 */
static bool
lock_all_or_none(void *arg)
{
	STATEMENT(wait, ON_HOST, SELECT_DRAFT_SPECS "AND catalog_name = $2 FOR NO KEY UPDATE");
	STATEMENT(lock, ON_HOST,
			  "WITH locked AS (" SELECT_MATERIALIZATIONS
			  " FOR NO KEY UPDATE SKIP LOCKED) " SELECT_MATERIALIZATIONS
			  " EXCEPT TABLE locked");
	DraftLock *attempt = arg;

	if (attempt->busy != NULL)
		query_run(&wait, ARGS(arg_id(attempt->draft_id), arg_text(attempt->busy)));
	attempt->busy = first_or_null(query_texts(&lock, ARGS(arg_id(attempt->draft_id))));
	return attempt->busy == NULL;
}

/*
 * Locks a draft, and its materializations against their user.  Returns its owner, or NULL if
 * there is no such draft.
 *
 * A client writes several specs in one statement and in any order, so waiting for one while
 * holding another could deadlock it.
 */
const char *
host_lock_draft(FlowId draft_id, LockWait wait)
{
	STATEMENT(waiting, ON_HOST, LOCK_DRAFT);
	DraftLock attempt = {draft_id, NULL};
	const char *owner;

	if (wait == SKIP_IF_LOCKED && !host_try_lock_draft(draft_id))
		report_locked("the draft");
	owner = find_owner(&waiting, draft_id);
	if (owner == NULL)
		return NULL;

	for (;;)
	{
		ErrorData *error = try_subxact(lock_all_or_none, &attempt);

		if (error != NULL)
			ReThrowError(error);
		if (attempt.busy == NULL)
			return owner;
		if (wait == SKIP_IF_LOCKED)
			report_locked("the draft");
	}
}

/* Keeps a draft from being deleted.  False if it is gone, or is being deleted. */
bool
host_pin_draft(FlowId draft_id)
{
	STATEMENT(query, ON_HOST, SELECT_OWNER " FOR KEY SHARE SKIP LOCKED");

	return find_owner(&query, draft_id) != NULL;
}

/* A draft's collections and materializations. */
List *
host_draft_specs(FlowId draft_id)
{
	STATEMENT(query, ON_HOST,
			  SELECT_DRAFT_SPECS "AND spec_type IS DISTINCT FROM 'capture' "
								 "ORDER BY catalog_name COLLATE \"C\"");
	List *specs = NIL;

	foreach_ptr(const Row, row, query_rows(&query, ARGS(arg_id(draft_id))))
		specs = lappend(specs, host_read_draft_spec(row));
	return specs;
}

/* The ids, as text, of the drafts with a materialization whose model contains this text. */
List *
host_drafts_that_mention(const char *text)
{
	STATEMENT(query, ON_HOST,
			  "SELECT DISTINCT draft_id FROM public.draft_specs "
			  "WHERE spec_type = 'materialization' AND strpos(spec::text, $1) > 0 ORDER BY 1");

	return query_texts(&query, ARGS(arg_text(text)));
}

/* One spec of a draft, as last committed.  NULL if the draft does not have the name. */
DraftSpec *
host_draft_spec(FlowId draft_id, const char *name)
{
	STATEMENT(query, ON_HOST | SEES_LATEST, SELECT_DRAFT_SPECS "AND catalog_name = $2");

	return host_read_draft_spec(query_row(&query, ARGS(arg_id(draft_id), arg_text(name))));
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

/* Replaces a drafted model.  A zero expect_pub_id leaves that column as it is. */
void
host_set_draft_spec(FlowId draft_id, const char *name, const text *spec, FlowId expect_pub_id)
{
	STATEMENT(query, RUNS_HOST_CODE,
			  "UPDATE public.draft_specs "
			  "SET spec = $3, expect_pub_id = coalesce($4, expect_pub_id::macaddr8) "
			  "WHERE draft_id::macaddr8 = $1 AND catalog_name::text = $2");

	query_run(&query,
			  ARGS(arg_id(draft_id), arg_text(name), arg_json(spec), arg_id(expect_pub_id)));
}

void
host_delete_draft_spec(FlowId draft_id, const char *name)
{
	STATEMENT(query, RUNS_HOST_CODE,
			  "DELETE FROM public.draft_specs "
			  "WHERE draft_id::macaddr8 = $1 AND catalog_name::text = $2");

	query_run(&query, ARGS(arg_id(draft_id), arg_text(name)));
}

/* Adds an error to those that Flow shows the draft's user. */
void
host_add_draft_error(FlowId draft_id, const char *scope, const char *detail)
{
	STATEMENT(query, RUNS_HOST_CODE,
			  "INSERT INTO public.draft_errors (draft_id, scope, detail) VALUES ($1, $2, $3)");

	query_run(&query, ARGS(arg_id(draft_id), arg_text(scope), arg_text(detail)));
}
