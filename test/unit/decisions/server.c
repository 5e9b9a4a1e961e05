/*
 * server.c
 *		What src/reset/messages.c asks of a server: here one without flowrules_api.
 */
#include "postgres.h"

#include "decisions.h"

char *
state_actor(void)
{
	return pstrdup("role operator");
}

char *
state_api_command(const char *function, const char *task, const char *field)
{
	return NULL;
}
