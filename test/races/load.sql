-- The database of the isolation specs, which cannot include files themselves.  The crash, fault
-- and stress tests start from the same scenes.
\set shown_before :ECHO \set ECHO none
\ir ../flowrules.sql
CREATE SCHEMA race;
\ir scenes.sql
\ir steps.sql
\ir outcomes.sql
\set ECHO :shown_before
