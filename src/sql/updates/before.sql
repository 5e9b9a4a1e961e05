-- The start of every update script.  The folders of the installed release and of the later ones
-- follow: they alter tables, and drop what has gone.  Then the files of src/sql create or replace
-- every object.

\echo Use "ALTER EXTENSION flowrules UPDATE" to load this file. \quit

-- Documented functions and views stay, with the grants and the views that operators have put on
-- them, and so do trigger functions.  The old body of status() would pin what it calls.
CREATE OR REPLACE FUNCTION flowrules.status()
RETURNS TABLE (item text, ok boolean, value bigint, detail text)
LANGUAGE plpgsql AS 'BEGIN END';

