/*
 * users.c
 *		Queries of the host's users.
 */
#include "postgres.h"

#include "db/users.h"

/* The user whose request through Flow's API this is, or NULL. */
const char *
host_caller_id(void)
{
	STATEMENT(query, RUNS_HOST_CODE, "SELECT auth.uid()::uuid");

	return linitial(query_texts(&query, NO_ARGS));
}

/* A user's e-mail address, or else their id.  NULL if there is no such user. */
const char *
host_user_name(const char *user_id)
{
	STATEMENT(query, ON_HOST,
			  "SELECT coalesce(email::text, id::text) FROM auth.users WHERE id = $1::uuid");

	return first_or_null(query_texts(&query, ARGS(arg_text(user_id))));
}

/* The id of the user that the controllers act as, or NULL. */
const char *
host_find_system_user(void)
{
	STATEMENT(query, ON_HOST, "SELECT id FROM auth.users WHERE email = $1 ORDER BY id");

	return first_or_null(query_texts(&query, ARGS(arg_text(flowrules_system_user))));
}

/* Like host_find_system_user(), but raises an error if there is no such user. */
const char *
host_system_user(void)
{
	const char *id = host_find_system_user();

	if (id == NULL)
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_OBJECT),
				 errmsg("flowrules cannot find the system user \"%s\"", flowrules_system_user),
				 errhint("Set flowrules.system_user to its e-mail address in auth.users.")));
	return id;
}
