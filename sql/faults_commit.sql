\i test/flow/concurrency/faults.sql
-- When a write of Settle or Keep fails, so does the commit, and nothing has changed.

-- Settle, opening holds.
CALL race.dataflow();
CALL race.draft_reset();
CALL race.stage_draft('reset');
SELECT * FROM race.try_faults(
    '{live_specs, publication_specs, flowrules._resets, flowrules._holds, flowrules._lifts,
      flowrules._draft_edits, flowrules.events}', $$CALL race.commit_once('reset')$$);

-- The user is told, and has their draft back.
CALL race.inject('flowrules._holds', 'error');
SELECT * FROM race.retry('reset');
SELECT name FROM story.drafts;

-- A pause is the way out.  A publication that was prepared before it commits with its entry
-- held and its exclusion deleted, and the first sweep after it opens both holds.
CALL race.stage_draft('again');
SELECT flowrules.pause();
SELECT * FROM race.retry('again');
CALL race.mend();
SELECT flowrules.resume();
SELECT action, field FROM flowrules.sweep();
TABLE race.orders;

-- Settle, returning an entry. A cancel ends the commit.
CALL race.held();
CALL race.stage_return();
SELECT * FROM race.try_faults(
    '{live_specs, publication_specs, flowrules._resets, flowrules._holds, flowrules.events}',
    $$CALL race.commit_once('return')$$, faults => '{cancel}');

-- But a reader's error must not fail its collection's commit. The reader is put off.
SELECT * FROM race.try_faults('{flowrules._holds}', $$CALL race.commit_once('return')$$,
                              faults => '{error}');
SELECT agent.call('conclude', race.build('return')) IS NOT NULL AS concluded;
SELECT story.rest() > 0 AS built;
TABLE race.orders;

-- So is a reader that someone else has changed, and its next build catches up.
CALL race.held();
CALL race.stage_return();
SELECT * FROM race.try_faults('{flowrules._holds}', $$CALL race.commit_once('return')$$,
                              faults => '{40001}');
SELECT action FROM flowrules.events ORDER BY id DESC LIMIT 1;
SELECT agent.call('conclude', race.build('return')) IS NOT NULL AS concluded;
CALL race.rest();
TABLE race.orders;

-- Keep.
CALL race.file_source();
CALL race.stage('discover', agent.load_auto_discover('acme/files'));
SELECT * FROM race.try_faults('{live_specs, publication_specs, live_spec_flows, flowrules.events}',
                              $$CALL race.commit_once('discover')$$);
TABLE race.files;

-- During a pause the host is stock, and drops the binding.
CALL race.inject('live_spec_flows', 'error');
SELECT flowrules.pause();
SELECT * FROM race.retry('discover');
TABLE race.files;
