# Two publications of one draft, as after a double click on Save.  The agent has loaded the draft
# for both, with its entries lifted.

setup { CALL race.dataflow(); }

session scene
step in_dashboard	{ CALL race.draft_reset(); }
step in_git	{ CALL race.draft_reset(from_git => true); }
step stage	{ CALL race.stage_draft('first'); CALL race.stage_draft('second'); }
step stage_with_reset_turned_off
{
    CALL race.stage_draft('first');
    DO $$ BEGIN PERFORM story.edit('acme/orders', ARRAY['reset'], NULL); END $$;
    CALL race.stage_draft('second');
}
step new_config
{
    SELECT (story.publish('later')).status
    FROM story.draft('acme/warehouse', replace(race.warehouse(1)::text, 'money', 'numeric')::json, 'later');
}
step sweep	{ SELECT action, field FROM flowrules.sweep(); }
step fields_return	{ CALL race.infer_all(); SELECT story.rest() > 0 AS rebuilt; TABLE race.orders; }
step outcome	{ CALL race.rest(); TABLE race.orders; }

session first
step first_write	{ BEGIN ISOLATION LEVEL REPEATABLE READ; CALL race.write('first'); }
step first_commit	{ COMMIT; CALL race.conclude('first'); }

session second
step second_write	{ BEGIN ISOLATION LEVEL REPEATABLE READ; CALL race.write('second'); }
step second_commit	{ COMMIT; CALL race.conclude('second'); }
step second_retry	{ SELECT * FROM race.retry('second'); }

# The second waits for the first.  It is then out of date or, expecting nothing, resets again.
permutation in_dashboard stage first_write second_write first_commit second_commit second_retry outcome fields_return
permutation in_git stage first_write second_write first_commit second_commit second_retry outcome fields_return

# The second Prepare has taken the lifts back, but the first publication commits them.
permutation in_dashboard stage_with_reset_turned_off first_write second_write first_commit second_commit second_retry outcome fields_return

# The second is so slow that the first's holds have closed.  Its model still lacks the entries.
permutation in_git stage first_write first_commit fields_return second_retry outcome fields_return

# The lifts stay on record for the second, which fails.  They must not replace a newer config.
permutation in_dashboard stage first_write first_commit second_retry new_config sweep fields_return
