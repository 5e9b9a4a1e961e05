\i test/flow/stock.sql
\i test/flow/scenes/operator.sql
-- Behind a long transaction, attaching and detaching give up, and hold nobody up meanwhile.
SELECT story.dataflow('acme');
SELECT story.in_session('long', 'BEGIN; UPDATE publications SET detail = detail WHERE false');

\set VERBOSITY default
\set SHOW_CONTEXT never
SET lock_timeout = '200ms';
CREATE EXTENSION flowrules;
RESET lock_timeout;

SELECT story.in_session('long', 'COMMIT');
CREATE EXTENSION flowrules;
SELECT story.in_session('long', 'BEGIN; SELECT count(*) > 0 FROM publications');

-- An attach() with nothing to do needs no lock. detach() must wait even for a reader.
SET lock_timeout = '200ms';
SELECT flowrules.attach();
SELECT flowrules.detach();
RESET lock_timeout;
SELECT story.in_session('long', 'COMMIT');
SELECT flowrules.detach();

-- With no lock_timeout at all, attach() still gives up.
SELECT story.in_session('long', 'BEGIN; UPDATE publications SET detail = detail WHERE false');
SELECT flowrules.attach();

-- While a patient attach() waits, users publish. It succeeds when the transaction ends.
SELECT story.in_session('operator', $$SET lock_timeout = '10min'$$),
       agent.dblink_send_query('operator', 'SELECT flowrules.attach()');
DO $$
BEGIN
    WHILE NOT EXISTS (SELECT FROM pg_locks
                      WHERE relation = 'publications'::regclass AND NOT granted) LOOP
        PERFORM pg_sleep(0.01);
    END LOOP;
END
$$;
SELECT story.given('acme/refunds', story.collection());
SELECT agent.dblink_is_busy('operator') AS still_waiting;
SELECT story.in_session('long', 'COMMIT');
SELECT count(*) AS answers FROM agent.dblink_get_result('operator') AS remote (result text);
SELECT ok, detail FROM flowrules.status() WHERE item = 'triggers';

-- The caller's own lock_timeout is as it was.
BEGIN;
SET LOCAL lock_timeout = '7s';
SELECT flowrules.detach();
SHOW lock_timeout;
COMMIT;
