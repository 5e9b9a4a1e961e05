/*
 * flowrules.h
 *		How SQL calls into the library, and the server settings.
 */
#ifndef FLOWRULES_H
#define FLOWRULES_H

#include "fmgr.h"

/*
 * Opens the definition of a function that SQL calls.  Its symbol ends in the release, because a
 * connection keeps its library for life: one whose library does not match the extension's
 * tables then finds no function to call.
 */
#define ENTRY_POINT(name) \
	extern PGDLLEXPORT Datum flowrules_##name##_0_2(PG_FUNCTION_ARGS); \
	PG_FUNCTION_INFO_V1(flowrules_##name##_0_2); \
	Datum flowrules_##name##_0_2(PG_FUNCTION_ARGS)

extern char *flowrules_system_user;
extern char *flowrules_event_retention;

#endif
