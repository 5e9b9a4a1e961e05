-- The start of every update script.  The folders of the installed release and of the later ones
-- follow: they alter tables, and drop what has gone.  Then the files of src/sql create or replace
-- every object.
--
-- To                                     Write in src/sql            And in the last release's folder
-- add or change a function or a view     CREATE OR REPLACE
-- add a table or an index                CREATE ... IF NOT EXISTS
-- change or remove an index, or an
--   internal signature or view's columns the new state               DROP ... IF EXISTS
-- change a trigger on the host           its row in _wanted_triggers
-- add a column or change a constraint    the new CREATE TABLE        ALTER TABLE
-- stop using a column or a table         88_earlier_releases.sql
--
-- A new column has a default, or is NULL in a row that _convert() has yet to see.  A documented view
-- gains columns only at its end, and a documented function keeps its result type.  A new argument
-- needs the function's grants carried over, as for release().  An earlier release's dump must
-- restore, so dumped tables, their columns and the trigger functions keep their names, and
-- constraints admit that release's rows.

\echo Use "ALTER EXTENSION flowrules UPDATE" to load this file. \quit

-- Documented functions and views stay, with the grants and the views that operators have put on
-- them, and so do trigger functions.  The old body of status() would pin what it calls.
CREATE OR REPLACE FUNCTION flowrules.status()
RETURNS TABLE (item text, ok boolean, value bigint, detail text)
LANGUAGE plpgsql AS 'BEGIN END';

