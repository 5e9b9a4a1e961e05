/*
 * survey.h
 *		Finding what a draft will do to the entries of the materializations that it touches.
 */
#ifndef FLOWRULES_RULES_DRAFTS_SURVEY_H
#define FLOWRULES_RULES_DRAFTS_SURVEY_H

#include "rules/common/blocker.h"

typedef enum Verdict
{
	VERDICT_LIFT,	/* pre-existing, and the agent would refuse it */
	VERDICT_KEEP,	/* an exclusion that the agent will drop, and Settle put back */
	VERDICT_BLOCK,	/* a blocker */
	VERDICT_REFUSE, /* a new requirement of a field that the reset removes */
	VERDICT_UNKNOWN /* the collection's fields cannot be predicted */
} Verdict;

typedef struct Finding
{
	Verdict verdict;
	Blocker blocker;
	Binding *binding;
	const Entry *entry; /* NULL if policy abort blocks a binding that has no missing field */
	Outlook *collection;
	bool has_hold;
	const char *doubt; /* why the verdict is unknown */
} Finding;

typedef struct Reader
{
	const char *name;
	LiveSpec *live; /* NULL if the draft creates it */
	bool in_draft;
	Task *model; /* the drafted one, or else the live one */
	RuleMode mode;
	List *findings;
} Reader;

typedef struct Survey
{
	Outlooks *outlooks;
	List *collections; /* the outlooks that are relaxed */
	List *drafted;	   /* the readers that are in the draft */
	NameMap *seen;	   /* names that need no further look */
	NameMap *settled;  /* collections known not to be in the middle of a reset */
	const List *editable[2];

	const char *problem_name; /* if a drafted spec rules out a survey */
	const char *problem;
} Survey;

/* Open holds are honoured in every mode. */
static inline bool
finding_is_enforced(const Reader *reader, const Finding *finding)
{
	return reader->mode == MODE_ENFORCE || finding->has_hold;
}

/* The reader and its findings are freed when the visitor returns. */
typedef void (*ReaderVisitor)(Reader *reader, void *arg);

extern Survey *survey_of_draft(FlowId draft_id, const char *owner, const char *submitter);
extern Survey *survey_of_resets(const List *collections);
extern void survey_readers(Survey *survey, ReaderVisitor visit, void *arg);

#endif
