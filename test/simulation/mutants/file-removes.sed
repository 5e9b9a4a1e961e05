# A file that lacks a held entry does not remove it.
/^author_of(/,/^}/s/if (!submission->is_checked \&\& /if (false \&\& /
