\i test/flow/concurrency/faults.sql
-- A host that is no longer as flowrules found it.

-- Without the system user, no history row can be added.  A policy then fails, and loses nothing.
CALL race.due('abort');
UPDATE auth.users SET email = 'moved@estuary.example' WHERE email = 'support@estuary.dev';
SELECT item, detail FROM flowrules.status() WHERE NOT ok;
SELECT * FROM race.observe('SELECT flowrules.sweep()');

-- Naming the user mends that.
SET "flowrules.system_user" = 'moved@estuary.example';
SELECT action, field FROM flowrules.sweep();
RESET "flowrules.system_user";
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

-- A migration retypes columns between two writes of one transaction.  Each row is read as it was
-- written, and no value as another type than it has.
CALL race.held();
BEGIN;
UPDATE live_specs SET last_build_id = internal.id_generator();
SET CONSTRAINTS ALL IMMEDIATE;
ALTER TABLE live_specs ALTER detail TYPE bigint USING 1234567, ALTER updated_at TYPE date;
UPDATE live_specs SET last_build_id = internal.id_generator();
TABLE race.orders;
ALTER TABLE live_specs RENAME writes_to TO wrote_to;
ALTER TABLE live_specs ADD writes_to bigint DEFAULT 1234567;
UPDATE live_specs SET last_build_id = internal.id_generator();
ROLLBACK;

-- The same with a write that is not the agent's, which waits for no commit.
BEGIN;
UPDATE live_specs SET spec = spec;
ALTER TABLE live_specs ALTER detail TYPE bigint USING 1234567, ALTER updated_at TYPE date;
UPDATE live_specs SET last_build_id = internal.id_generator();
COMMIT;
TABLE race.orders;
