/*
 * connectors.h
 *		The operator's lists of images.
 */
#ifndef FLOWRULES_DB_CONNECTORS_H
#define FLOWRULES_DB_CONNECTORS_H

#include "db/query.h"

/* What the lists say of an image. */
typedef struct Connector
{
	const char *image; /* without its tag and digest */
	bool is_listed;
	bool is_file_source;
	const char *filter; /* the jsonpath of resources that may be hand-written, if it has one */
} Connector;

extern Connector find_connector(const text *spec);
extern List *listed_captures(const char *prefix);
extern List *filter_bindings(Connector connector, const List *bindings);

#endif
