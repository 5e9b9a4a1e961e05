# A submitted model that was built without its entry is not refused, but rewound.
/^stop_wrong_build(/,/^}/s/d->task->submitted || //
