# A submitted model that was built so is not refused, but rewound.
/^stop_wrong_build(/,/^}/s/settling_submitted(settling) != NULL/false/
