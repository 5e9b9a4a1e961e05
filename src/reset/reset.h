/*
 * reset.h
 *		The rules that carry entries through a reset.
 *
 * Each step gathers the facts of a task, has decide.c turn them into actions, and applies those.
 */
#ifndef FLOWRULES_RESET_H
#define FLOWRULES_RESET_H

#include "reset/decide.h"

/*
 * The steps that triggers start.
 */

extern void prepare_publication(const Row *row);
extern void undo_publication(const Row *row);
extern void settle_commit(const List *writes, const FlowPublication *publication);

/*
 * collection_state.c: a collection as its readers will find it, after a draft or a commit.
 */

typedef struct CollectionStates CollectionStates;

typedef struct CollectionState
{
	const char *name;
	bool is_reset;			 /* by this draft or commit */
	bool gets_schema;		 /* its first real one since a reset */
	bool gets_placeholder;	 /* from a draft */
	bool involves_inference; /* before or after; known only if one of the first two is set */
	bool rekeyed;			 /* likewise */
	bool had_projections;	 /* likewise */

	struct CollectionCache *cache;
} CollectionState;

/* These are the two moments at which a reset takes fields away. */
static inline bool
collection_is_relaxed(const CollectionState *collection)
{
	return collection != NULL && (collection->is_reset || collection->gets_schema);
}

extern CollectionStates *collections_create(void);
extern void collections_load_resets(CollectionStates *states, const List *names);
extern void collections_save_resets(CollectionStates *states);
extern CollectionState *collection_of(CollectionStates *states, const char *name);
extern CollectionState *collection_if_known(CollectionStates *states, const char *name);
extern LiveSpec *collection_live(CollectionState *collection);
extern const Reset *collection_reset(CollectionState *collection);
extern void collection_take_draft(CollectionState *collection, StoredJson spec, bool reset);
extern void collection_take_commit(CollectionState *collection, LiveSpec *live,
								   LiveSpec *before);
extern void collection_ensure_clock(CollectionState *collection);
extern void collection_check_writers(CollectionState *collection);
extern bool collections_have_changed(const CollectionStates *states);
extern Presence collection_presence(CollectionState *collection, const Entry *entry,
									const char **doubt);
extern Projection collection_field(CollectionState *collection, const char *field);
extern bool collection_has_now(CollectionState *collection, const char *field);
extern bool collection_admitted_before(CollectionState *collection, const char *field);
extern bool collection_loses_by_edit(CollectionState *collection, const char *field);
extern bool collection_will_infer(CollectionState *collection, const char *field);

/*
 * gather.c and projections.c: the facts of a materialization, and of a collection.
 */

/* What the specs of one draft, commit or step of a sweep have in common. */
typedef struct StepContext
{
	Step step;
	Cause cause;
	CollectionStates *collections;
	const FlowPublication *publication; /* that is being committed */
	NameMap *edited;					/* the tasks of the draft that Prepare has edited */
	List *deleted;						/* the materializations that the draft deletes */
	bool as_enforced;					/* decide as in mode enforce, for the preview */
	List *users;						/* who must be allowed to edit what a draft gets */
} StepContext;

/* A materialization to look at. */
typedef struct TaskInput
{
	const char *name;
	LiveSpec *live;			  /* locked, unless the step only looks; NULL if there is none */
	const Write *write;		  /* if the agent wrote it in this transaction */
	const DraftSpec *drafted; /* if the user has drafted it */
	const List *collections;  /* NIL, or else only the holds on these are in question */
	TimestampTz missed_since; /* a commit after this may have gone unseen */
} TaskInput;

extern StepContext *step_begin(Step step);
extern bool step_may_edit(const StepContext *context, const char *name);
extern TaskFacts *gather_task(StepContext *context, const TaskInput *input);
extern TaskFacts *gather_holds(const char *name, LiveSpec *live, const List *holds);
extern TaskFacts *gather_projections(StepContext *context, CollectionState *collection,
									 const Write *write);

/*
 * author.c: what a user submitted, and what they meant by it.
 */

typedef struct Submission
{
	TaskModel *model;	  /* as it stands in the draft */
	TaskModel *written;	  /* those of its bindings that Prepare edited, as they were; or NULL */
	bool is_checked;	  /* it has an expect_pub_id */
	FlowId expect_pub_id; /* the user's own */
} Submission;

extern Submission *submission_read(const StepContext *context, const TaskInput *input,
								   TaskModel *model);
extern Author author_of(const Submission *submission, Binding *written,
						const EntryFacts *entry);
extern bool lift_counts(const Lift *lift, const FlowPublication *publication,
						const BindingFacts *binding, const EntryFacts *entry);

/*
 * replay.c: what happened to a task while no trigger was looking.
 */

typedef struct MissedEntry
{
	Binding *binding; /* as it last was */
	Entry entry;
	Hold *hold;	  /* if it has one */
	bool lifted;  /* from a draft that was committed */
	bool deleted; /* by the agent, for certain */
	bool removed; /* in a user's publication, by them or else by the agent */
	bool ended;	  /* with its binding or by the opposite entry, whatever has come since */
} MissedEntry;

extern List *replay_history(TaskFacts *task, const StepContext *context, const List *holds);

/*
 * messages.c: what each rule says.
 */

#define LEFT_TO_AGENT "The draft is left for the agent to answer. "

extern char *action_sentence(const TaskFacts *task, const Action *action);
extern char *actions_history(const TaskFacts *task, const List *actions);
extern List *actions_events(const TaskFacts *task, const List *actions);
extern ErrorData *actions_refusal(const TaskFacts *task, const List *actions);

/*
 * apply.c: carrying out the actions.
 */

extern int actions_effects(const List *actions);
extern void apply_to_live(StepContext *context, TaskFacts *task, const List *actions);
extern void apply_to_draft(const Cause *cause, const TaskInput *input, const TaskFacts *task,
						   const List *actions, bool requested);

/*
 * draft.c: deciding for each task that a draft concerns.
 */

typedef struct DraftAnalysis
{
	StepContext *context;
	List *collections; /* the states of those that are relaxed */
	List *drafted;	   /* the rows of its materializations */
	NameMap *seen;

	const char *problem_name; /* if a drafted spec rules out an analysis */
	const char *problem;
} DraftAnalysis;

/* The facts and the actions are freed when the visitor returns. */
typedef void (*DecisionVisitor)(const TaskInput *input, const TaskFacts *task,
								const List *actions, void *arg);

extern bool draft_stands_out(FlowId draft_id, List **names);
extern DraftAnalysis *analyze_draft(const Cause *cause, const char *owner,
									const char *submitter);
extern void visit_decisions(DraftAnalysis *analysis, DecisionVisitor visit, void *arg);

/*
 * undo.c
 */

extern void undo_edits(const Cause *cause, bool requested_too);
extern void undo_if_idle(const Cause *cause, const DraftUse *use);

#endif
