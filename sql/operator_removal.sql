\i test/flow/flowrules.sql
\i test/flow/scenes/operator.sql
-- The clean removal finishes, although some holds would never close, and breaks nothing.
DROP VIEW holds, events;
SELECT story.dataflow('acme'), story.file_source('acme'), story.reset('acme'),
       story.fields_stay_away('acme');
SELECT flowrules.set_mode('', 'off');

-- Within the grace period the fields may yet come.
SELECT value AS waiting FROM flowrules.status() WHERE item = 'waiting_holds';
SELECT flowrules.detach();

SELECT flowrules.set_grace('', '0');
SELECT action, field FROM flowrules.sweep();
SELECT item, value FROM flowrules.status() WHERE item IN ('open_holds', 'waiting_holds');
SELECT flowrules.detach();
SELECT field, state FROM flowrules.holds ORDER BY id;
DROP EXTENSION flowrules;
DROP SCHEMA flowrules;

-- The history's last word quotes both entries, the task builds, and the binding stays.
SELECT line FROM (SELECT detail FROM story.history WHERE name = 'acme/warehouse' ORDER BY n DESC LIMIT 1) latest,
     string_to_table(detail, E'\n') line
WHERE line LIKE '%released%';
SELECT story.touch('acme/warehouse'), story.rest() >= 0 AS rests;
TABLE story.failing;
SELECT story.auto_discover_if_due('acme/s3', '30 days');
SELECT task, resource FROM story.bindings WHERE task = 'acme/s3';
