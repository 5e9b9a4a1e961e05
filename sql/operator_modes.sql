\i test/flow/flowrules.sql
\i test/flow/scenes/operator.sql
-- The longest prefix that has a mode decides, for each rule apart.
SELECT flowrules.set_mode('', 'off'),
       flowrules.set_mode('acme/', 'enforce', 'resets'),
       flowrules.set_mode('beta/', 'enforce'),
       flowrules.set_mode('beta/ware', 'observe'),
       flowrules.set_grace('acme/warehouse', '6 hours');
TABLE flowrules.settings;
SELECT story.dataflow(t) AS tenant, story.file_source(t), story.reset(t)
FROM unnest('{acme, beta, acme2}'::text[]) t;
SELECT name, action, field, observed FROM events WHERE action NOT LIKE '%\_set';

-- Observing says what would have been done.
SELECT detail FROM flowrules.events WHERE observed;

-- NULL inherits again, and a row that sets nothing is gone.
SELECT flowrules.set_mode('beta/ware', NULL), flowrules.set_mode('acme/warehouse', NULL);
TABLE flowrules.settings;
SELECT story.reset('beta');

-- Open holds are honoured in every mode: entries return, exclusions stay, policies apply.
SELECT flowrules.set_mode('acme/', 'off'), flowrules.set_mode('beta/', 'observe');
SELECT story.fields_stay_away('acme'), story.fields_stay_away('beta');
SELECT materialization, date_trunc('hour', due_at - held_at) AS grace
FROM flowrules.holds WHERE kind = 'require' ORDER BY 1;
SELECT flowrules.set_grace('acme/warehouse', NULL), flowrules.set_grace('', '0');
SELECT catalog_name, action, field, observed FROM flowrules.sweep() ORDER BY 1;
SELECT story.fields_return('acme'), story.fields_return('beta');
SELECT materialization, field, state FROM holds ORDER BY 1, 2;
SELECT task, selected, config FROM story.running WHERE task IN ('acme/warehouse', 'beta/warehouse');
SELECT task, count(*) AS builds_with_tax_id FROM story.builds WHERE 'tax_id' = ANY (selected) GROUP BY 1;

-- Each change is logged with its role.
SELECT catalog_name, action, replace(detail, quote_ident(session_user), 'R') AS detail
FROM flowrules.events WHERE action LIKE '%\_set' ORDER BY id;
