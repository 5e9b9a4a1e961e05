/*
 * users.c
 *		Queries of the host's users, and of what they may edit.
 */
#include "postgres.h"

#include "flowrules.h"
#include "store/host.h"
#include "store/query.h"

/* The id of the user that the controllers act as. */
const char *
host_system_user(bool missing_ok)
{
	STATEMENT(query, ON_HOST, "SELECT id FROM auth.users WHERE email = $1 ORDER BY id");
	Row *row = query_row(&query, ARGS(arg_text(flowrules_system_user)));

	if (row == NULL && !missing_ok)
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_OBJECT),
				 errmsg("flowrules cannot find the system user \"%s\"", flowrules_system_user),
				 errhint("Set flowrules.system_user to its e-mail address in auth.users.")));
	return row ? row_text(row, "id") : NULL;
}

bool
host_user_exists(const char *user_id)
{
	STATEMENT(query, ON_HOST, "SELECT FROM auth.users WHERE id = $1::uuid");

	return query_run(&query, ARGS(arg_text(user_id))) > 0;
}

/* Only newer hosts have bundles; going through the whole row serves both kinds. */
#define GRANTS_EDITING "to_jsonb(g) -> 'bundles'::text ?| ARRAY['editor', 'admin']"

/* The prefixes under which a user may publish. */
List *
host_editable_prefixes(const char *user_id)
{
	STATEMENT(admin, RUNS_HOST_CODE,
			  "SELECT role_prefix FROM internal.user_roles($1::uuid, 'admin')");
	STATEMENT(
		bundled, ON_HOST,
		"SELECT object_role::text FROM public.user_grants g "
		"WHERE user_id = $1::uuid AND " GRANTS_EDITING " "
		"UNION SELECT object_role::text FROM public.role_grants g, unnest($2) admin_prefix "
		"WHERE starts_with(subject_role, admin_prefix) AND " GRANTS_EDITING);
	List *prefixes = rows_texts(query_rows(&admin, ARGS(arg_text(user_id))), "role_prefix");
	List *rows = query_rows(&bundled, ARGS(arg_text(user_id), arg_texts(prefixes)));

	return list_concat(prefixes, rows_texts(rows, "object_role"));
}

bool
prefixes_cover(const List *prefixes, const char *name)
{
	const ListCell *cell;

	foreach(cell, prefixes)
	{
		if (strncmp(name, lfirst(cell), strlen(lfirst(cell))) == 0)
			return true;
	}
	return false;
}
