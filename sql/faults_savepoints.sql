\i test/flow/concurrency/load.sql
-- Savepoints around the agent's writes, and SET CONSTRAINTS after them.  The rules see the writes
-- that are committed, each once.

CREATE VIEW amendments AS
SELECT name, count(*) AS amendments FROM story.history WHERE detail LIKE '%flowrules%' GROUP BY name;

-- Writes that are rolled back open no hold, even when others of the transaction commit.
CALL race.dataflow();
CALL race.draft_reset();
CALL race.stage_draft('reset');
CALL race.stage('touch', agent.load_touch('acme/refunds'));
BEGIN ISOLATION LEVEL REPEATABLE READ;
SAVEPOINT s;
CALL race.write('reset');
ROLLBACK TO s;
CALL race.write('touch');
COMMIT;
CALL race.conclude('touch');
TABLE race.orders;

-- Writes in a savepoint that is released count.
CALL race.dataflow();
CALL race.draft_reset();
CALL race.stage_draft('reset');
BEGIN ISOLATION LEVEL REPEATABLE READ;
SAVEPOINT s;
CALL race.write('reset');
RELEASE s;
SAVEPOINT later;
ROLLBACK TO later;
COMMIT;
CALL race.conclude('reset');
TABLE race.orders;

-- If Settle has run and is rolled back, it runs again at commit.
CALL race.stage_return();
BEGIN ISOLATION LEVEL REPEATABLE READ;
CALL race.write('return');
RESET ROLE;
SAVEPOINT s;
SET CONSTRAINTS ALL IMMEDIATE;
SELECT require FROM story.bindings WHERE resource = 'orders';
ROLLBACK TO s;
SELECT require FROM story.bindings WHERE resource = 'orders';
COMMIT;
CALL race.conclude('return');
CALL race.rest();
TABLE race.orders;
TABLE amendments;

-- So does Keep.
CALL race.file_source();
CALL race.stage('discover', agent.load_auto_discover('acme/files'));
BEGIN ISOLATION LEVEL REPEATABLE READ;
CALL race.write('discover');
SAVEPOINT s;
SET CONSTRAINTS ALL IMMEDIATE;
ROLLBACK TO s;
COMMIT;
TABLE race.files;
TABLE amendments;
