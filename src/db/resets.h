/*
 * resets.h
 *		The record of each collection's latest reset, and the consents to a reset.
 */
#ifndef FLOWRULES_RESETS_H
#define FLOWRULES_RESETS_H

#include "db/query.h"

typedef struct Reset
{
	const char *collection;
	const char *journals;
	FlowId pub_id; /* zero if flowrules did not see it happen */
	TimestampTz reset_at;
	const char *schema_digest; /* of the inferred schema that the reset left in the model */
	bool has_schema;		   /* the first real schema has come */
	TimestampTz schema_at;	   /* when the clock of its holds started; zero for now */
	bool had_writers;		   /* some task wrote the collection */
	bool is_idle;			   /* and none that runs does now, so the clock stands still */
	List *taken_fields;		   /* that a reset has taken away, and that have not come back */
	List *late_fields;		   /* that came back after documents could already have them */
} Reset;

extern List *state_resets(const List *collections);
extern void state_save_reset(const Reset *reset);
extern void state_forget_reset(const char *collection);
extern bool state_has_consent(const char *task);
extern void state_end_consent(const char *task);

#endif
