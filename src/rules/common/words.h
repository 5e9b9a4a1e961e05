/*
 * words.h
 *		Format strings for what flowrules writes in a spec's history, and in its events.
 *
 * The spec's owner reads these, and has never heard of holds or lifts.
 */
#ifndef FLOWRULES_RULES_COMMON_WORDS_H
#define FLOWRULES_RULES_COMMON_WORDS_H

/* How flowrules' part of a history row's detail, or of a draft's, begins. */
#define SIGNATURE "flowrules: "

/* Holds.  The first %s is the entry, as SAY_ENTRY names it, and the next its collection. */
#define SAY_ENTRY "Field \"%s\" of binding \"%s\""
#define SAY_HELD \
	"%s is not required for now, because collection %s was reset and does not have that " \
	"field at the moment. The requirement and its settings are saved, and come back by " \
	"themselves when the field does."
#define SAY_HELD_AGAIN \
	"%s has left the collection again, and its entry goes back when it returns."
#define SAY_RETURNING \
	"%s is required again, with its saved settings, because collection %s has that field " \
	"again."
#define SAY_RETURNING_LATE \
	SAY_RETURNING " Earlier rows may lack the column; a backfill would fill it in."
#define SAY_RESTORED "%s is required again, and has been built."
#define SAY_REWOUND \
	"%s was built without its entry, so the previous build keeps running until the task " \
	"is built again."
#define SAY_KEPT \
	"%s stays excluded, although collection %s does not have it for now. The exclusion " \
	"applies again when the field returns."
#define SAY_KEPT_AGAIN \
	"%s stays excluded, whether or not collection %s has that field at the moment."
#define SAY_EXCLUSION_RESTORED "%s is back in the collection, and is excluded as before."

/* Policies. */
#define SAY_DUE \
	"%s has not come back since collection %s was reset. As onIncompatibleSchemaChange is "
#define SAY_LAPSED \
	SAY_DUE \
	"backfill, the binding %s without it. The requirement comes back if the field ever " \
	"does."
#define SAY_ABORTED \
	SAY_DUE \
	"abort, the requirement is back, and the task fails to build until you remove it or " \
	"the field returns."
#define SAY_DISABLING \
	SAY_DUE \
	"%s, the requirement is back and the %s is disabled. Remove the requirement or bring " \
	"the field back, then enable it."
#define SAY_LAPSED_AGAIN "%s has not come back, so the binding is backfilled without it."
#define SAY_ABORTED_AGAIN \
	"%s is required once more: a build that was under way had left it out."
#define SAY_DISABLED \
	"%s is required again, and its binding or task is disabled until a person enables it."

/* Holds that are given up. */
#define SAY_LET_GO "%s is no longer held: %s."
#define SAY_HANDED_BACK \
	"%s is %s again as it was before collection %s was reset, because this service no " \
	"longer sets fields aside during resets. While the collection lacks a required field, " \
	"the task fails to build."

/* File sources. */
#define SAY_GATED \
	"Automatic discovery is turned off, because for this kind of source it finds nothing " \
	"new and deletes the bindings that were added by hand. Schema inference carries on " \
	"without it. The removed setting was autoDiscover: %s"
#define SAY_BINDINGS_KEPT \
	"Automatic discovery does not know the bindings that were added by hand, and would " \
	"have deleted them. They are kept, and keep running: %s. Any binding that it found is " \
	"added disabled, so that no file is captured twice."

/* Any spec. */
#define SAY_OVERTAKEN \
	"This publication was under way during the automatic change before it, and has " \
	"replaced that change."

#endif
