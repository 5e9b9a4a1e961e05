\i test/flow/concurrency/faults.sql
-- A host that is no longer as flowrules found it.

-- Without the system user, no amendment can be explained.  A return fails and loses nothing, and
-- so does a sweep.
CALL race.due('abort');
CALL race.stage_return();
UPDATE auth.users SET email = 'moved@estuary.example' WHERE email = 'support@estuary.dev';
SELECT item, detail FROM flowrules.status() WHERE NOT ok;
SELECT * FROM race.observe($$CALL race.commit_once('return')$$);
SELECT * FROM race.observe('SELECT flowrules.sweep()');

-- Naming the user mends that.
SELECT agent.transact($$SET "flowrules.system_user" = 'moved@estuary.example'$$, current_user);
SELECT * FROM race.retry('return');
TABLE race.orders;
UPDATE auth.users SET email = 'support@estuary.dev' WHERE email = 'moved@estuary.example';
SELECT agent.dblink_disconnect('agent');

-- A column is renamed under a backend that has its plans already.  Settle fails the commit.
CALL race.held();
CALL race.stage_return();
ALTER TABLE live_specs RENAME journal_template_name TO journals;
SELECT item, detail FROM flowrules.status() WHERE NOT ok;
SELECT * FROM race.observe($$CALL race.commit_once('return')$$);

-- Prepare steps aside.
SELECT story.draft_reset('acme/refunds');
SELECT * FROM race.observe('SELECT story.submit(dry_run => true)');

-- A pause lets the commit through, and a sweep catches up once the column is back.
SELECT flowrules.pause();
SELECT * FROM race.retry('return');
ALTER TABLE live_specs RENAME journals TO journal_template_name;
SELECT flowrules.resume();
SELECT action, field FROM flowrules.sweep();
SELECT story.rest();
TABLE race.orders;
