/*
 * facts.h
 *		What is known of a materialization in one step.  gather.c fills this in, and the decisions
 *		read nothing else.
 */
#ifndef FLOWRULES_FACTS_H
#define FLOWRULES_FACTS_H

#include "db/backlog.h"
#include "db/events.h"
#include "db/holds.h"
#include "db/settings.h"
#include "model/held.h"
#include "model/materialization.h"
#include "reset/collection.h"

typedef enum Step
{
	STEP_DRAFT,	 /* Prepare, Undo's explanation and the preview: fields are predicted */
	STEP_COMMIT, /* Settle */
	STEP_SWEEP,
	STEP_CALL, /* an operator's or a tenant's; like a sweep, but no hold falls due */
	STEP_DETACH
} Step;

/* Who stands behind the model. */
typedef enum Author
{
	AUTHOR_NONE,	  /* it is the stored one */
	AUTHOR_USER,	  /* it is in a user's draft */
	AUTHOR_WITHDRAWN, /* it was when they submitted that, but has left it since */
	AUTHOR_AGENT,	  /* a controller or a touch has written it, or it is Prepare's copy */
	AUTHOR_UNKNOWN	  /* it is in no draft, so probably a reader that the agent had to change */
} Author;

/* How an entry that the model lacks comes to be the binding's all the same. */
typedef enum Accident
{
	NO_ACCIDENT,
	DROPPED_BY_AGENT,	  /* with its missing field, or with the old _meta */
	DROPPED_BY_CLIENT,	  /* with all of "held" */
	DROPPED_BY_DASHBOARD, /* which took "fields" and "resource" from two versions of a draft */
	DROPPED_BY_OLDER_BUILD, /* which was under way when an amendment added it */
	DROPPED_IN_PAUSE,
	ADDED_BY_CALLER /* of exclude_field() */
} Accident;

/* What bears on whether an entry with a missing field may be lifted. */
typedef struct Grounds
{
	bool is_being_reset;	 /* this step's reset, or its first real schema, forgets fields */
	bool is_lost_now;		 /* and this field is among them */
	bool is_lost_by_reset;	 /* by that reset or an earlier one */
	bool was_never_reset;	 /* as far as flowrules has seen */
	bool is_live;			 /* the live task has the entry */
	bool opposite_is_live;	 /* it excludes what this requires, or the other way round */
	bool is_carried;		 /* the binding has it in "held", or had before an accident */
	bool is_on_hold;		 /* in this task, or in one that the user may edit */
	bool put_back_by_policy; /* since the latest reset */
} Grounds;

/* Of an object in which a missing excluded field would lie. */
typedef struct ParentFacts
{
	bool hides_exclusion; /* there is such a field */
	bool may_be_object;
	bool has_children;
	bool is_required;
	bool is_let_in; /* a pause has made it a column, and the latest build still has it */
	int depth;		/* 1 at the top of the document */
} ParentFacts;

typedef struct EntryFacts
{
	Entry entry;	  /* its place is where it was last seen */
	EntryPlace found; /* where the model has it */
	Accident accident;
	bool is_confirmed; /* a second kind of accident accounts for it too */
	Hold *hold;		   /* open, or closed by a policy that still stands; or NULL */

	Presence field;
	Grounds grounds;
	ParentFacts parent; /* of an ENTRY_PARENT */

	bool is_managed;  /* flowrules has taken it on, so it does so in every mode */
	bool is_stale;	  /* it had been taken out or overruled, and a build has brought it back */
	bool is_released; /* by this call of release() */
	bool agent_refuses;		  /* it is a drafted exclusion that the live binding lacks */
	bool has_projection;	  /* its field exists, if only as null */
	bool removed_by_edit;	  /* its field would be gone even without the reset */
	bool reset_since_hold;	  /* its hold has not moved since before the latest reset */
	bool rows_may_lack_field; /* its field is just back, and earlier rows may lack it */
	bool collides;			  /* a projection has the name of a field of the documents */
	bool is_selected;		  /* an exclusion or a parent that "fields" lacks is a column */

	/* Set by the decisions. */
	HoldState next_state; /* of its hold */
} EntryFacts;

typedef struct BindingFacts
{
	Binding *binding;
	Binding *given;	 /* at a commit: as the draft has it now, or else its origin; or NULL */
	Binding *origin; /* the live binding that it was copied from, or NULL */
	List *entries;
	Policy policy;
	const char *held_problem;
	bool is_gone;	  /* it is in no model, or its collection has been deleted */
	bool is_readable; /* the task may know its collection's fields */
	bool runs;
	bool was_built;		 /* the agent has just validated it as one that runs */
	bool is_unaccounted; /* its draft has changed, and entries may be lost */

	/* Its collection. */
	const char *doubt; /* why the fields are not known */
	bool is_reset;	   /* by this draft or commit */
	bool gets_placeholder;
	bool is_rekeyed;		  /* in a way that changes the table's key */
	const char *nullable_key; /* a key of the table that only inference kept from being null */

	/* The table that it writes, if that is live and its collection has been reset. */
	Span live_path;
	uint32 live_counter;

	uint32 running_counter; /* of the running build; known only if rows may lack a field */

	/* Set by the decisions. */
	bool will_run;
	uint32 next_counter;
} BindingFacts;

/* A materialization; or a collection, whose projections are the entries of one binding. */
typedef struct TaskFacts
{
	const char *name;
	Step step;
	Author author;
	RuleMode mode;
	List *bindings; /* those in question */

	bool is_built;		/* by the agent, in this transaction */
	bool is_outdated;	/* from a model that has been amended since */
	bool is_too_large;	/* for this step's resets, so no binding was looked at */
	bool outgrows_room; /* the records of its entries would pass their limit */
	bool has_consent;
	bool awaits_rebuild; /* flowrules has asked for a build that has not come */
	bool is_failing;	 /* and its controller is backing off */
	bool
		host_is_newer; /* its policies only backfill at a reset, and a counter allows a new key */

	/* For applying the decisions. */
	LiveSpec *row;	  /* even if this transaction has deleted the spec; NULL if there is none */
	LiveSpec *before; /* the row before the agent wrote it, or NULL */
	TaskModel *model;
	TaskModel *live_model; /* before this step */
	bool has_holds;
	bool is_partial; /* only its bindings of some collections were looked at */
	Backlog backlog;
	List *owed;		   /* a StoredEntry for each that a pause owes to a binding of the model */
	const char *notes; /* that Prepare left for the history */
} TaskFacts;

static inline bool
author_is_a_user(Author author)
{
	return author == AUTHOR_USER || author == AUTHOR_WITHDRAWN;
}

/* Only a requirement or an exclusion is ever lifted, or has a hold in a task. */
static inline bool
is_liftable_kind(const EntryFacts *entry)
{
	return entry->entry.kind == ENTRY_REQUIRE || entry->entry.kind == ENTRY_EXCLUDE;
}

/* HOLD_NONE unless the entry has an open hold. */
static inline HoldState
open_state_of(const EntryFacts *entry)
{
	return hold_is_open(entry->hold) ? entry->hold->state : HOLD_NONE;
}

#endif
