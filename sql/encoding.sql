-- The extension refuses a database whose encoding is not UTF8.
\set VERBOSITY terse
\set home :DBNAME

CREATE DATABASE regress_flowrules_latin1 TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C';
\connect regress_flowrules_latin1
CREATE EXTENSION flowrules;

\connect :home
DROP DATABASE regress_flowrules_latin1;
