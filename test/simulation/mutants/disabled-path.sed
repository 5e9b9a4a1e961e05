# A disabled binding's table is found by its path, which may be another's by now.
# test simulation_replays
/^built_task_find(/,/^}/s/ && !binding->disabled)/)/
