/*
 * discovers.h
 *		What flowrules remembers of discovers.
 */
#ifndef FLOWRULES_DB_DISCOVERS_H
#define FLOWRULES_DB_DISCOVERS_H

#include "db/query.h"

/* The keys of a model's bindings, by what discovers did with them. */
typedef struct StoredFindings
{
	List *returned;
	List *left_out;
} StoredFindings;

extern StoredFindings *state_findings(const char *capture);
extern void state_save_findings(const char *capture, const StoredFindings *findings);
extern StoredFindings *state_draft_findings(const char *capture, FlowId draft_id);
extern StoredFindings *state_recent_findings(const char *capture, const char *config,
											 bool or_any_config);
extern void state_save_draft_findings(const char *capture, FlowId draft_id, const char *config,
									  const StoredFindings *findings);
extern void state_add_former_bindings(const char *capture, const List *digests);
extern List *state_former_bindings(const char *capture, const List *bindings,
								   const List *digests);
extern void state_add_intended_removal(const char *capture, FlowId pub_id);
extern bool state_is_intended_removal(const char *capture, FlowId pub_id);
extern int state_wakings_since_keep(const char *capture);
extern List *state_remembered_captures(const List *others);
extern void state_forget_capture(const char *capture);

#endif
