# An auto-discover that drops a hand-written binding, against a user's publication.

setup { CALL race.file_source(); }
setup { CALL race.stage('discover', agent.load_auto_discover('acme/files')); }

session scene
step add_binding
{
    DO $$ BEGIN
        PERFORM story.draft('acme/receipts', story.collection());
        PERFORM story.draft('acme/files', story.live('acme/files'));
        PERFORM story.edit('acme/files', ARRAY['bindings', '2'],
                           story.writes('acme/receipts', 'lake/receipts/'));
        CALL race.stage_draft('user');
    END $$;
}
step remove_binding
{
    DO $$ BEGIN
        PERFORM story.draft('acme/files', story.live('acme/files'));
        PERFORM story.edit('acme/files', ARRAY['bindings', '1'], NULL);
        CALL race.stage_draft('user');
    END $$;
}
step add_reader
{
    DO $$ BEGIN
        PERFORM story.draft('acme/warehouse', story.materialization(
            ARRAY[story.reads('acme/invoices'), story.reads('acme/root')]));
        CALL race.stage_draft('user');
    END $$;
}
step state	{ TABLE race.files; }
step outcome	{ CALL race.rest(); TABLE race.files; }

session discover
step discover_write	{ BEGIN ISOLATION LEVEL REPEATABLE READ; CALL race.write('discover'); }
step discover_keep	{ SET CONSTRAINTS ALL IMMEDIATE; }
step discover_commit	{ COMMIT; CALL race.conclude('discover'); }
step discover_retry	{ SELECT * FROM race.retry('discover'); }

session user
step user_write	{ BEGIN ISOLATION LEVEL REPEATABLE READ; CALL race.write('user'); }
step user_commit	{ COMMIT; CALL race.conclude('user'); }
step user_retry	{ SELECT * FROM race.retry('user'); }

# The discover waits for the user, and is then out of date.
permutation add_binding user_write discover_write user_commit discover_commit discover_retry outcome

# The user waits for Keep.  Their binding is added, or their removal sticks.
permutation add_binding discover_write discover_keep user_write discover_commit user_commit state user_retry outcome
permutation remove_binding discover_write discover_keep user_write discover_commit user_commit state user_retry outcome

# A reader has locked the kept binding's collection and waits for the root's, which the discover
# has.  Keep would deadlock if it waited to put the edge back.
permutation add_reader discover_write user_write discover_commit user_commit discover_retry outcome
