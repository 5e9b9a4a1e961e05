# A build is rewound for an entry that has been released since.
# test reset_rewinds
/^was_built_without(/,/^}/s/ && !e->is_stale//
