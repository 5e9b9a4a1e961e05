-- The usual scene, a month after its reset, so that its kept exclusion holds up no removal.
\ir default.sql
UPDATE flowrules._holds SET held_at = held_at - interval '30 days';
