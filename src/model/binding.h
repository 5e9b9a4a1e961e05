/*
 * binding.h
 *		Which binding of one model is which of another.
 */
#ifndef FLOWRULES_MODEL_BINDING_H
#define FLOWRULES_MODEL_BINDING_H

#include "model/task.h"

extern Binding *task_find_binding(TaskModel *task, Binding *like);
extern Binding *task_binding_at_path(TaskModel *task, Span path);
extern Binding **task_without_shared_paths(TaskModel *task);
extern Binding **task_match_bindings(const TaskModel *from, const TaskModel *to);
extern Binding **task_match_copies(const TaskModel *copies, const TaskModel *originals);

#endif
