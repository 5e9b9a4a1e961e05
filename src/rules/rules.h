/*
 * rules.h
 *		The rules, as the entry points call them.
 */
#ifndef FLOWRULES_RULES_RULES_H
#define FLOWRULES_RULES_RULES_H

#include "model/materialization.h"
#include "store/host.h"

/* Resets */

typedef struct PreviewRow
{
	const char *materialization;
	Binding *binding;
	const Entry *entry; /* NULL if the binding blocks the reset as a whole */
	const char *outcome;
	const char *detail;
} PreviewRow;

typedef void (*PreviewSink)(const PreviewRow *row, void *arg);

extern void prepare_publication(const Row *publication);
extern void prepare_draft(FlowId draft_id);
extern void undo_publication(const Row *publication);
extern void settle_commit(void);
extern void preview_reset(const List *collections, PreviewSink sink, void *arg);
extern int release_holds(const char *materialization, const char *field);
extern void release_all_holds(void);
extern void release_all_lifts(void);

/* File sources */

typedef struct LostBinding
{
	Binding *binding;
	TimestampTz lost_at;
	FlowId pub_id;
} LostBinding;

typedef void (*LostSink)(const char *capture, const LostBinding *lost, void *arg);

extern const text *gate_capture(const Row *row);
extern void keep_commit(void);
extern void review_discover(const Row *discover);
extern void list_lost_bindings(const char *prefix, LostSink sink, void *arg);
extern FlowId draft_recovery(const char *name, const char *user_id);

/* Both */

extern void sweep(void);

#endif
