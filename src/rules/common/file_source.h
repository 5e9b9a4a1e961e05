/*
 * file_source.h
 *		What the rules for file sources share.
 */
#ifndef FLOWRULES_RULES_COMMON_FILE_SOURCE_H
#define FLOWRULES_RULES_COMMON_FILE_SOURCE_H

#include "model/capture.h"
#include "store/host.h"
#include "store/ledger.h"

/* What Keep adds to a history row that would otherwise pass for an auto-discover's. */
#define NOT_AUTO_DISCOVER "This was not an automatic discovery, so its removals stand."

/* file_source.c */
extern bool is_file_source(LiveSpec *capture);
extern List *file_source_names(const char *prefix);
extern char *describe_bindings(const List *bindings);

/* gate.c */
extern void gate_explain(const Write *write, const char *removed, const Cause *cause);
extern void gate_stored_capture(const char *name);

#endif
