# A copy does not share what is owed to a task that joins its draft as a reader.
# test simulation_replays
/^visit_decisions(/,/^}/s/owed_remember_task(analysis->context, name);/continue;/
