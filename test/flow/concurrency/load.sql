\set shown_before :ECHO \set ECHO none
-- The database of the isolation specs, which cannot include files themselves.  The crash, fault
-- and stress tests start from the same scenes.
\ir ../flowrules.sql
CREATE SCHEMA race;
\ir ../scenes/races.sql
\ir steps.sql
\ir outcomes.sql
\set ECHO :shown_before
