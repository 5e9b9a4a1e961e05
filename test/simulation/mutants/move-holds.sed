# A renamed task does not take over the holds.
/^read_holds(const StepContext/,/^}/s/task->is_new ?/false ?/
