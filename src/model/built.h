/*
 * built.h
 *		What built specs say.
 */
#ifndef FLOWRULES_MODEL_BUILT_H
#define FLOWRULES_MODEL_BUILT_H

#include "model/task.h"

/* A binding of a materialization, as it was last built while it was enabled. */
typedef struct BuiltBinding
{
	Span path;
	Span values;	 /* the selected fields, but for the key and the document */
	Span collection; /* its built spec, as it was then */
	uint32 backfill;
	bool delta_updates;
} BuiltBinding;

typedef struct BuiltTask BuiltTask;

extern NameMap *built_projections(const text *built_spec);
extern BuiltTask *built_task_read(const text *built_spec);
extern const BuiltBinding *built_task_find(const BuiltTask *task, const Binding *binding);
extern const char *built_binding_journals(const BuiltBinding *binding);
extern bool built_binding_knows(const BuiltBinding *binding, const char *field);
extern bool built_binding_selects(const BuiltBinding *binding, const char *field);

#endif
