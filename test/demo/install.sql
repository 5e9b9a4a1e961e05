-- The only step in which the two tellings of a story differ.
\if :flowrules
    \echo '\nThe operator runs CREATE EXTENSION flowrules, and the same for flowrules_api.'
    CREATE EXTENSION flowrules;
    CREATE EXTENSION flowrules_api;
\endif
