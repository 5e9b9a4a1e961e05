/*
 * callers.h
 *		How a message names the caller, and the command that a tenant can run.
 */
#ifndef FLOWRULES_CALLERS_H
#define FLOWRULES_CALLERS_H

extern char *state_actor(void);
extern char *state_api_command(const char *function, const char *task, const char *field,
							   const char *collection);

#endif
