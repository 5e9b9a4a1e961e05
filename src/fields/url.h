/*
 * url.h
 *		Resolving the URLs that name schemas.
 */
#ifndef FLOWRULES_MODEL_SCHEMA_URL_H
#define FLOWRULES_MODEL_SCHEMA_URL_H

extern char *url_resolve(const char *base, const char *reference);
extern char *url_without_fragment(const char *url);
extern char *url_decoded_fragment(const char *url);

#endif
