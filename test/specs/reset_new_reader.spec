# A reset against a publication that makes a new reader of the collection, which Prepare cannot
# have seen.

setup { CALL race.dataflow(); }
setup { CALL race.draft_reset(); CALL race.stage_draft('reset'); }

session scene
step add_reader
{
    DO $$ BEGIN PERFORM story.draft('acme/lake', race.lake('orders'), 'reader'); END $$;
    CALL race.stage_draft('reader', 'reader');
}
step other_binding	{ SELECT story.given('acme/lake', race.lake('refunds')); }
step sweep	{ SELECT catalog_name, action, field FROM flowrules.sweep(); }
step outcome	{ CALL race.rest(); TABLE race.orders; }
step fields_return	{ CALL race.infer_all(); CALL race.rest(); TABLE race.orders; }

session reset
step reset_write	{ BEGIN ISOLATION LEVEL REPEATABLE READ; CALL race.write('reset'); }
step reset_commit	{ COMMIT; CALL race.conclude('reset'); }

session reader
step reader_write	{ BEGIN ISOLATION LEVEL REPEATABLE READ; CALL race.write('reader'); }
step reader_commit	{ COMMIT; CALL race.conclude('reader'); }
step reader_retry	{ SELECT * FROM race.retry('reader'); }

# The reset waits for the reader's lock.  The collection's row has not changed, so PostgreSQL
# raises nothing, and the reset's snapshot has neither the edge nor the task.  So it puts the reader
# off, and a sweep catches up.
permutation add_reader reader_write reset_write reader_commit reset_commit sweep outcome fields_return
permutation other_binding add_reader reader_write reset_write reader_commit reset_commit sweep outcome fields_return

# The reader waits for the reset.  Its entries are new and name missing fields, so it is refused.
permutation add_reader reset_write reader_write reset_commit reader_commit reader_retry outcome fields_return
