-- Tells each story twice, on a stock host and with the extension, and stops with an error at the
-- first outcome that is wrong.
\set ON_ERROR_STOP on
\set QUIET on
\pset format unaligned
\pset tuples_only on

\echo 'Each story runs twice under the same stand-in for Flow''s agent, which knows nothing of flowrules.'
\echo 'The indented lines are read from the database, and checked.'

\set title 'A reset under a materialization that requires inferred fields'
\set flowrules off
\ir reset.sql
\set flowrules on
\ir reset.sql

\set title 'A reset under a materialization whose policy is abort'
\set flowrules off
\ir abort.sql
\set flowrules on
\ir abort.sql

\set title 'Auto-discover and the hand-written bindings of a file source'
\set flowrules off
\ir file_source.sql
\set flowrules on
\ir file_source.sql

\echo
\echo 'Every outcome was as expected.'
