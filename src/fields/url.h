/*
 * url.h
 *		Resolving the URLs in a schema's $id and $ref.
 */
#ifndef FLOWRULES_FIELDS_URL_H
#define FLOWRULES_FIELDS_URL_H

extern char *url_resolve(const char *base, const char *reference);
extern char *url_without_fragment(const char *url);
extern char *url_decoded_fragment(const char *url);

#endif
