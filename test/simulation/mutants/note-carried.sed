# Prepare leaves no note of a new task that carries held entries.
# test simulation_replays
/^note_unedited(/,/^}/s/ && !task_has_held(task->model)//
