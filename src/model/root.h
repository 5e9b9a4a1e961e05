/*
 * root.h
 *		Reading a file source's root from its endpoint config.
 */
#ifndef FLOWRULES_MODEL_ROOT_H
#define FLOWRULES_MODEL_ROOT_H

#include "json/json.h"

extern bool root_has_moved(const char *root, Span config, const char *new_root,
						   Span new_config);
extern bool stream_is_left_behind(const char *stream, Span config, Span new_config);

#endif
