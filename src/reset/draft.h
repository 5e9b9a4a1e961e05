/*
 * draft.h
 *		Deciding for each materialization that a draft concerns.
 *
 * Prepare applies these decisions, a failed publication is explained by them and preview_reset()
 * shows them, so the three always agree.
 */
#ifndef FLOWRULES_DRAFT_H
#define FLOWRULES_DRAFT_H

#include "reset/step.h"

typedef struct DraftAnalysis
{
	StepContext *context;
	List *collections; /* that it drafts */
	List *drafted;	   /* the rows of its materializations */
	NameSet *seen;	   /* the names that need no visit as a reader */

	const char *problem_name; /* if a drafted spec rules out an analysis */
	const char *problem;
} DraftAnalysis;

/* What a quick look at a draft finds. */
typedef enum DraftKind
{
	DRAFT_UNCONCERNED,
	DRAFT_KNOWN,  /* it names something that flowrules has a record of */
	DRAFT_NOTABLE /* it has a reset or held entries, or is malformed */
} DraftKind;

/* The facts and the actions are freed when the visitor returns. */
typedef void (*DecisionVisitor)(const TaskInput *input, const TaskFacts *task,
								const List *actions, void *arg);

/* draft.c */
extern DraftKind draft_kind(FlowId draft_id);
extern DraftAnalysis *analysis_begin(void);
extern DraftAnalysis *analyze_draft(const Cause *cause, const char *owner,
									const char *submitter);
extern void visit_decisions(DraftAnalysis *analysis, DecisionVisitor visit, void *arg);

/* prepare.c */
extern void prepare_again(FlowId draft_id, bool is_queued);

/* undo.c */
extern void undo_edits(const Cause *cause, bool requested_too);

/* blockers.c */
extern void explain_blockers(const Cause *cause, const char *owner, const char *submitter);

#endif
