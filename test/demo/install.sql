-- The only step in which the two tellings of a story differ.
\if :flowrules
    \echo '\nThe operator runs CREATE EXTENSION flowrules.'
    CREATE EXTENSION flowrules;
\endif
