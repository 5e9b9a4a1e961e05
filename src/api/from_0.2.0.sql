-- The start of the update from 0.2.0.  flowrules_api.sql follows, and replaces every object.

\echo Use "ALTER EXTENSION flowrules_api UPDATE" to load this file. \quit

DROP FUNCTION public.flowrules_release, flowrules._api_command;

