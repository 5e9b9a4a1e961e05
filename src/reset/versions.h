/*
 * versions.h
 *		The models of a task that a step compares, and which binding is which.
 */
#ifndef FLOWRULES_RESET_VERSIONS_H
#define FLOWRULES_RESET_VERSIONS_H

#include "reset/step.h"

typedef struct Versions
{
	Author author;
	TaskModel *model; /* the one whose entries are to be placed */
	TaskModel *live;  /* before this step; it has no bindings if there was none */

	/* If a user has drafted the task. */
	TaskModel *submitted; /* its bindings as Prepare left them then, if they are on record */
	TaskModel *drafted;	  /* in a draft's step, the same as "model" */
	TaskModel *written;	  /* "drafted" before Prepare edited it */
	bool has_expect_pub_id;
	bool is_outdated;  /* an amendment came after the agent had read the live spec */
	bool may_be_stale; /* it is no user's, and may date from before an amendment */
	bool joined_late;  /* it came after the publication, whose build may lack it */
	bool is_prepared;  /* it is just as Prepare left it */
	const char *notes; /* that Prepare left with it */

	/* For each binding of "model", by its index; any may be NULL. */
	Binding **as_drafted;
	Binding **as_submitted;
	Binding **origins; /* in "live", the one that it was copied from */
	Binding **tables;  /* in "live", the one with the same resource */
} Versions;

extern Versions *versions_read(const StepContext *context, const TaskInput *input);
extern bool edit_is_current(const DraftEdit *edit, const text *drafted);
extern bool edit_is_current_copy(const DraftEdit *edit, const text *drafted);
extern const text *spec_as_written(const TaskModel *prepared, const DraftEdit *edit);
extern bool write_is_outdated(const Write *write, const DraftSpec *row);
extern Binding *written_binding(const Versions *versions, const Binding *binding);
extern Binding **successors_in(const TaskModel *model, const TaskModel *earlier,
							   Binding *const *matches);

#endif
