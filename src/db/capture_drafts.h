/*
 * capture_drafts.h
 *		The drafts of discovers and of recoveries.
 */
#ifndef FLOWRULES_DB_CAPTURE_DRAFTS_H
#define FLOWRULES_DB_CAPTURE_DRAFTS_H

#include "db/query.h"

extern void host_remove_discovered_copy(FlowId draft_id, const char *collection);
extern bool host_user_exists(const char *user_id);
extern FlowId host_open_capture_draft(const char *capture, const char *user_id,
									  const char *mark);

#endif
