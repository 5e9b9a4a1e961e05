/*
 * outlook.h
 *		A collection as its readers will find it, once a draft or a commit has had its way.
 */
#ifndef FLOWRULES_RULES_COMMON_OUTLOOK_H
#define FLOWRULES_RULES_COMMON_OUTLOOK_H

#include "model/collection.h"
#include "store/host.h"
#include "store/ledger.h"

typedef struct Outlook
{
	const char *name;
	LiveSpec *live;		   /* NULL if there is no such collection */
	bool is_reset;		   /* by this draft or commit */
	bool gets_schema;	   /* its first real schema since a reset */
	bool gets_placeholder; /* known for a draft only */
	const char *doubt;	   /* why the last question about a field had no certain answer */

	struct OutlookState *state;
} Outlook;

/*
 * The outlooks of one draft or commit.  They live in the memory context that is current here.
 */
typedef struct Outlooks Outlooks;

extern Outlooks *outlooks_create(void);
extern Outlook *outlook_of(Outlooks *outlooks, const char *name);
extern Outlook *outlook_if_relaxed(Outlooks *outlooks, Binding *binding);
extern void outlook_add_draft(Outlook *outlook, const text *spec, bool reset);
extern void outlook_add_commit(Outlook *outlook, const Write *write);

extern bool outlook_is_relaxed(const Outlook *outlook);
extern const CollectionModel *outlook_model(Outlook *outlook);
extern const CollectionModel *outlook_model_before(Outlook *outlook);
extern FieldStatus outlook_status(Outlook *outlook, const char *field);
extern bool outlook_satisfies(Outlook *outlook, const Entry *entry);
extern bool outlook_lacks(Outlook *outlook, const Entry *entry);
extern bool outlook_involves_inference(Outlook *outlook);
extern bool outlook_admitted_before(Outlook *outlook, const char *field);
extern bool outlook_lost_by_edit(Outlook *outlook, const char *field);

extern const Reset *outlook_reset(Outlook *outlook);
extern void outlook_ensure_clock(Outlook *outlook);

#endif
