/*
 * capture.h
 *		The parts of a capture's model that discovers affect.
 */
#ifndef FLOWRULES_MODEL_CAPTURE_H
#define FLOWRULES_MODEL_CAPTURE_H

#include "model/task.h"

extern char *image_name(const char *image);
extern char *capture_image(const text *spec);
extern text *capture_remove_auto_discover(const text *spec, char **removed);
extern List *capture_dropped_bindings(const Task *before, Task *after);
extern const text *capture_keep_bindings(const Task *before, Task *after, List **kept);
extern text *capture_add_bindings(const Task *capture, const List *bindings);
extern bool capture_moved_root(const Task *before, const Task *after, const Task *live);

#endif
