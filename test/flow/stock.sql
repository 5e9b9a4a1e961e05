\set echo :ECHO \set ECHO none
-- Gives a test a fresh database with the host, the stand-in agent and the
-- story vocabulary, and connects to it. Set "variant" (older or newer) and
-- "database" beforehand to depart from the defaults.
\set quiet :QUIET
\set QUIET on
\set VERBOSITY terse
\if :{?database}
\else
    \set database regress_stock
\endif

\connect postgres
SET client_min_messages = warning;
DROP DATABASE IF EXISTS :"database" WITH (FORCE);
CREATE DATABASE :"database" TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C';
\connect :database
\ir load.sql

\set QUIET :quiet
\set ECHO :echo
