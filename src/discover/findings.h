/*
 * findings.h
 *		Telling the bindings that people wrote from those that a discover made.
 */
#ifndef FLOWRULES_DISCOVER_FINDINGS_H
#define FLOWRULES_DISCOVER_FINDINGS_H

#include "db/connectors.h"
#include "db/discovers.h"
#include "model/capture.h"

/* What discovers have done with a binding. */
typedef enum Finding
{
	NOT_SEEN,
	RETURNED,
	LEFT_OUT
} Finding;

/* A capture's model, with what tells which of its bindings are hand-written. */
typedef struct Capture
{
	const char *name;
	Connector connector;
	TaskModel *model;
	NameMap *findings;			  /* a Finding for each key of a binding that has one */
	const StoredFindings *stored; /* what is stored for the live model, if anything is */
} Capture;

extern Capture read_capture(const char *name, Connector connector, const text *spec);
extern char *config_digest(const Capture *capture);
extern List *binding_digests(const List *bindings);
extern List *binding_keys(const Capture *capture, const Binding *binding);

extern Finding finding_of(const Capture *capture, const Binding *binding);
extern List *bindings_with(const Capture *capture, Finding finding);
extern void note_finding(Capture *capture, const Binding *binding, Finding finding);
extern void note_discover(Capture *before, const TaskModel *merged);
extern void note_all_returned(Capture *capture);
extern void adopt_findings(Capture *capture, const StoredFindings *findings);
extern StoredFindings *list_findings(const Capture *capture, bool is_live);

extern List *hand_written_bindings(const Capture *capture);
extern List *protected_bindings(const Capture *capture);
extern List *discovered_bindings(const Capture *capture);

#endif
