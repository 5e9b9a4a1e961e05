# A change of a gate, against a controller that writes back the status which it read before.

setup { CALL race.file_source(); }

session scene
step edit
{
    DO $$ BEGIN
        PERFORM story.edit('acme/files', ARRAY['interval'], '"5m"');
        CALL race.stage_draft('user');
    END $$;
}
step gate	{ SELECT action FROM flowrules.sweep(); }
step remove_bindings
{
    DO $$ BEGIN
        PERFORM story.edit('acme/files', ARRAY['bindings'], '[]');
        CALL race.stage_draft('user');
    END $$;
}
step outcome
{
    SELECT interval, scheduled, (SELECT count(*) FROM flowrules.events WHERE action = 'failed') AS failed
    FROM story.auto_discovers;
}

session controller
step run_begins	{ SELECT set_config('run.status', story.status('acme/files')::text, false) <> '' AS read; }
step run_writes
{
    BEGIN;
    UPDATE controller_jobs SET status = current_setting('run.status')::json
    WHERE live_spec_id = (agent.live('acme/files')).id;
}
step run_ends	{ COMMIT; }

session user
step user_write	{ BEGIN ISOLATION LEVEL REPEATABLE READ; CALL race.write('user'); }
step user_gate	{ SET CONSTRAINTS ALL IMMEDIATE; }
step user_commit	{ COMMIT; CALL race.conclude('user'); }
step user_retry	{ SELECT * FROM race.retry('user'); }

session operator
step sweep	{ BEGIN; SELECT action FROM flowrules.sweep(); }
step switch_off	{ BEGIN; SELECT flowrules.set_mode('', 'off'); }
step operator_commit	{ COMMIT; }

# The controller waits for the commit that closes the gate, or opens it, and is then corrected.
permutation edit run_begins user_write user_gate run_writes user_commit run_ends outcome
permutation gate remove_bindings run_begins user_write user_gate run_writes user_commit run_ends outcome

# A commit does not wait for the controller, which goes on to the task that the commit has locked.
permutation edit run_begins user_write run_writes user_commit run_ends user_retry outcome

# A sweep leaves a locked gate to the next one, and a controller waits for a sweep.
permutation run_begins run_writes sweep operator_commit run_ends outcome gate outcome
permutation run_begins sweep run_writes operator_commit run_ends outcome

# The operator waits for the controller.  The gate stays closed over the hand-written bindings.
permutation gate run_begins run_writes switch_off run_ends operator_commit outcome
