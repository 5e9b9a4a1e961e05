-- Histories that the generator seldom reaches. Each names the events and states that it is about,
-- so one that has drifted off them says so.
\set variant newer
\i test/flow/flowrules.sql
\set ECHO none
\i test/simulation/load.sql
CREATE PROCEDURE replay(steps text, reaches text[], INOUT outcome text DEFAULT NULL) LANGUAGE plpgsql AS $$
DECLARE
    history simulation.history;
BEGIN
    DELETE FROM simulation.tally;
    CALL simulation.replay(regexp_split_to_array(
        'create orders; infer orders a b c; finish; bind first warehouse t1 orders;' || steps, '\s*;\s*'),
        history);
    outcome := coalesce(
        history.failure || ' (' || history.detail || ')',
        (SELECT 'it does not reach: ' || string_agg(item, ', ') FROM unnest(reaches) item
         WHERE item NOT IN (SELECT t.item FROM simulation.tally t WHERE topic <> 'step')),
        'every promise is kept');
END
$$;
\set ECHO all
\pset format unaligned
\pset tuples_only on

-- Each begins with the fields a, b and c, and with the binding t1 in a draft of the warehouse.

-- Two tables swap names during a hold, and one of them then moves to another task.
CALL replay('require first warehouse t1 a v0; bind first warehouse t2 orders; exclude first warehouse t2 a;
    save first; finish; reset first orders; save first; finish; rename first warehouse t1 t2; save first;
    finish; move first warehouse t2; save first; finish; infer orders a b c; rest',
    '{superseded, a requirement returns}');

-- The dashboard mixes the fields of a prepared draft with the resource from before.
CALL replay('require first warehouse t1 a v0; save first; finish; copy first warehouse dashboard;
    reset first orders; read first; test first; next first; commit first; save first; finish;
    infer orders a; rest',
    '{the dashboard drops an entry, put_back, a requirement returns}');

-- It does so while the Save is queued.
CALL replay('require first warehouse t1 a v0; save first; finish; copy first warehouse dashboard;
    reset first orders; read first; save first; next first; finish; infer orders a; rest',
    '{the dashboard drops an entry, a requirement returns}');

-- A client loses "held", in which a parent is named too.
CALL replay('infer orders n/x; declare first orders n; require first warehouse t1 a v0;
    exclude first warehouse t1 n/x; save first; finish; reset first orders; save first; finish;
    strip first warehouse t1; save first; finish; infer orders a n/x; rest',
    '{a parent is excluded, parent_freed, a requirement returns}');

-- A table is renamed in a pause, and so is its task. The excluded field runs meanwhile.
CALL replay('require first warehouse t1 a v0; exclude first warehouse t1 c; save first; finish;
    reset first orders; save first; finish; pause; rename first warehouse t1 t3; save first; finish;
    clone first warehouse flowctl; delete first warehouse; save first; finish; infer orders a c; finish; rest',
    '{exposed, put_back}');

-- A touch overwrites a release, and another a policy.
CALL replay('require first warehouse t1 a v0; require first warehouse t1 c v0;
    policy first warehouse t1 disableBinding; save first; finish; reset first orders; save first; finish;
    infer orders; finish; touch warehouse; validate warehouse; release warehouse a; commit warehouse;
    finish; grace acme 0; touch warehouse; validate warehouse; sweep; commit warehouse; rest',
    '{released, overtaken, disabled}');

-- A refreshed token is built without an entry that has just returned.
CALL replay('require first warehouse t1 b v0; save first; finish; reset first orders; save first; finish;
    refresh warehouse k1; load warehouse; infer orders b; commit orders; rest',
    '{rewound, restored}');

-- A field returns after a schema that admitted it, so its column is filled.
CALL replay('require first warehouse t1 a v0; save first; finish; reset first orders; save first; finish;
    infer orders *; finish; infer orders a; rest',
    '{backfilled}');

-- One Save uses up the draft of a second, whose table is renamed and whose entry is lifted.
CALL replay('require first warehouse t1 b v0; save first; finish; copy first warehouse git;
    rename first warehouse t1 t2; save first; validate first; reset first orders; save first;
    validate first; rest',
    '{user: stale, lifted, held}');

-- A declared field carries a rename through a reset, and is undeclared before any data has come.
CALL replay('discard first; alias first orders; declare first orders c; save first; finish;
    reset first orders; save first; finish; undeclare first orders c; save first; finish; infer orders c; rest',
    '{kept, restored}');

-- A field is excluded after the agent has validated a Save that knows nothing of it.
CALL replay('save first; finish; rotate first warehouse s1; save first; validate first;
    exclude-field warehouse orders n/x; rest',
    '{excluded, kept}');

-- A Test prepares a draft again, and frees a parent that its Save has been built with.
CALL replay('infer orders n/x; finish; exclude first warehouse t1 n/x; save first; finish;
    reset first orders; save first; finish; infer orders n; commit orders; infer orders n/x;
    rename first warehouse t1 t2; save first; validate first; declare first orders a; test first;
    commit first; rest',
    '{parent_excluded, parent_freed}');

-- A sealed file resets the collection under policy abort, and is published again during the hold.
CALL replay('require first warehouse t1 a v0; exclude first warehouse t1 c; policy first warehouse t1 abort;
    save first; finish; accept warehouse; copy first warehouse git; reset first orders; push first; finish;
    copy first warehouse git; lower first warehouse t1; push first; finish; infer orders a c; rest',
    '{accepted, adjusted, a requirement returns}');

-- A touch brings back a released requirement, of a field that has been excluded since.
CALL replay('require first warehouse t1 a v0; save first; finish; reset first orders; save first; finish;
    touch warehouse; validate warehouse; release warehouse; exclude-field warehouse orders a;
    commit warehouse; rest',
    '{released, excluded, overtaken}');

-- The same touch commits during a pause.
CALL replay('require first warehouse t1 a v0; save first; finish; reset first orders; save first; finish;
    touch warehouse; validate warehouse; release warehouse; exclude-field warehouse orders a; pause;
    commit warehouse; rest',
    '{released, excluded, overtaken}');

-- The dashboard loses new settings of a held requirement from its draft.
CALL replay('require first warehouse t1 c v0; save first; finish; require first warehouse t1 c v1;
    reset second orders; save second; commit second; read first; test first; next first; save first; rest',
    '{put_back}');

-- A reader joins the draft, without its exclusion, after the agent has validated the reset.
CALL replay('exclude first warehouse t1 c; save first; finish; reset first orders; save first; validate first;
    drop first warehouse t1 c; test first; rest',
    '{user: publishFailed}');

-- An exclusion is released when its field is back, and stays.
CALL replay('exclude first warehouse t1 c; save first; finish; reset first orders; save first; finish;
    infer orders c; commit orders; release warehouse c; rest',
    '{released}');

-- A task is deleted during a pause, and a new one gets its name but not its exclusion.
CALL replay('exclude first warehouse t1 b; save first; finish; pause; reset first orders; save first; commit first;
    rotate first warehouse s1; delete second warehouse; save second; commit second; resume; save first; rest',
    '{superseded}');

-- A policy's disabling is first built by the next reset, after which the entry may be held again.
CALL replay('policy first warehouse t1 disableBinding; require first warehouse t1 b v0; backfill first warehouse t1;
    save first; finish; reset first orders; backfill first warehouse t1; save first; commit first; prune orders c;
    commit orders; grace acme 0; sweep; reset third orders; save third; commit third; enable third warehouse t1;
    save third; rest',
    '{disabled, held}');

-- A draft has a requirement in "held", and an exclusion of the same field that the agent deletes.
CALL replay('exclude first warehouse t1 c; save first; finish; reset first orders; save first; finish;
    carry second warehouse t1 c v1; exclude second warehouse t1 c; save second; rest',
    '{kept_again}');

-- A second Save prepares the draft again, and lifts an exclusion that the first has been built with.
CALL replay('require first warehouse t1 b v0; exclude first warehouse t1 c; save first; finish; reset first orders;
    copy first warehouse git; save first; validate first; rename second warehouse t1 t2; save second;
    commit second; copy third warehouse git; save third; save first; rest',
    '{lifted, kept}');

-- The reader joins its draft with the opposite entry, after the agent has validated the reset.
CALL replay('exclude first warehouse t1 c; save first; finish; reset first orders; save first; validate first;
    require first warehouse t1 c v1; save first; commit first; rest',
    '{user: publishFailed}');

-- A touch that was under way writes "held" back into a binding that was disabled during a pause.
CALL replay('require first warehouse t1 a v0; save first; finish; reset first orders; save first; read first;
    write-back first; pause; disable first warehouse t1; save first; commit first; resume; touch warehouse;
    validate warehouse; sweep; infer orders a b c; rest',
    '{put_back}');

-- A client loses "held" twice from one draft, and the field returns before that is built.
CALL replay('require first warehouse t1 a v0; save first; finish; reset first orders; save first; finish;
    strip second warehouse t1; read second; save second; next second; infer orders a b c; rest',
    '{put_back}');

-- A Save disables the task, which then leaves the draft. Its build must not be taken for a touch's.
CALL replay('save first; finish; stop first warehouse; save first; validate first; carry first warehouse t1 a v1;
    save first; delete first warehouse; save first; rest',
    '{put_back}');

-- A file is saved twice. The second build comes after the return, when the draft is used up.
CALL replay('require first warehouse t1 b v0; save first; finish; copy first warehouse git; reset second orders;
    save second; commit second; rename first warehouse t1 t3; infer orders b; save first; validate first;
    save first; validate first; commit first; commit orders; rest',
    '{user: publishFailed}');

-- A task joins a draft during its build, with an expect_pub_id that is out of date by the commit.
CALL replay('create users; infer users a b c; finish; bind first warehouse t2 users; exclude first warehouse t2 c;
    save first; finish; reset first orders; test first; save first; commit first; reset second users; save second;
    validate second; move second warehouse t1; test second; rest',
    '{kept}');

-- A file's draft takes an excluded field out of the collection, with no reset.
CALL replay('alias first orders; exclude first warehouse t1 r; save first; finish; unalias first orders;
    copy first warehouse git; save first; commit first',
    '{lifted, kept}');

-- A file with an exclusion is being built, when that is released and the draft renames the table.
CALL replay('exclude first warehouse t1 a; save first; finish; reset first orders; save first; finish;
    copy first warehouse git; save first; validate first; release warehouse a; rename first warehouse t1 t2;
    test first; rest',
    '{user: publishFailed}');

-- Two tables swap names, and the dashboard then mixes in the paths that Prepare gave them.
CALL replay('require first warehouse t1 a v0; bind first warehouse t2 orders; save first; finish; reset first orders;
    save first; commit first; rename first warehouse t2 t1; infer orders a; commit orders; test first; read first;
    commit first; next first; save first; rest',
    '{the dashboard drops an entry, put_back}');

-- A sweep puts a rename back after a pause, while a copy that lacks it is being built.
CALL replay('alias first orders; save first; finish; reset first orders; save first; pause; commit first; resume;
    copy first orders dashboard; save first; validate first; sweep; rest',
    '{put_back}');

-- A rename is saved twice during a hold. The second build comes after the return, without "held".
CALL replay('require first warehouse t1 a v0; save first; finish; reset first orders; save first; finish;
    copy first warehouse flowctl; rename first warehouse t1 t2; save first; save first; validate first; load first;
    commit first; infer orders a; commit orders; rest',
    '{user: publishFailed}');

-- A new task's draft is written back while it is built, and the field of its lifted entry returns.
CALL replay('require first warehouse t1 b v0; save first; finish; reset second orders; save second; finish;
    clone first warehouse git; save first; load first; rotate first annex s1; read first; infer orders b;
    commit orders; commit first; rest',
    '{user: publishFailed}');

-- A new task carries a requirement to another table, and is saved twice.
CALL replay('require first warehouse t1 a v0; save first; finish; reset first orders; save first; finish;
    clone first warehouse flowctl; rename first annex t1 t2; save first; save first; validate first; load first;
    commit first; infer orders a; commit orders; rest',
    '{user: publishFailed}');

-- During a pause an exclusion is published beside a held requirement, and a reset then deletes it.
CALL replay('save first; finish; pause; carry first warehouse t1 a v0; save first; commit first; reset second orders;
    exclude third warehouse t1 a; save third; commit third; save second; rest',
    '{kept}');

-- Inference prunes an excluded field, and a file is saved before the task is built again.
CALL replay('exclude first warehouse t1 a; save first; finish; prune orders a; commit orders;
    copy first warehouse git; save first; commit first',
    '{lifted, kept}');

-- Two versions of one draft are built. The later commits first, and declares a location that the
-- earlier then takes away, with the requirement still lifted.
CALL replay('alias first orders; require first warehouse t1 r v0; save first; finish; copy first orders git;
    reset first orders; copy first warehouse git; save first; validate first; copy second orders dashboard;
    save second; commit second; declare first orders c; save first; validate first; rest',
    '{user: publishFailed}');

-- A parent loses its name in "held" during a pause, and Prepare's copy of the task has that back.
CALL replay('infer orders n/x; declare first orders n; exclude first warehouse t1 n/x; save first; finish;
    reset first orders; save first; finish; pause; rename first warehouse t1 t2; save first; commit first; resume;
    declare first orders b; save first; rest',
    '{a parent is excluded}');

-- A rewind takes back the policy's backfill, so rows that lack the returned column need one after all.
CALL replay('require first warehouse t1 a v0; save first; finish; reset first orders; save first; commit first;
    infer orders *; commit orders; pause; declare first orders a; push first; rest',
    '{rewound, returning}');

-- A copy that lacks an owed requirement is being built, when a sweep puts that back under a policy.
CALL replay('policy first warehouse t1 disableTask; require first warehouse t1 b v0; save first; finish; grace acme 0;
    reset first orders; save first; commit first; infer orders; commit orders; pause; rename second warehouse t1 t2;
    save second; commit second; copy third warehouse dashboard; save third; validate third; resume; sweep; rest',
    '{disabling, put_back}');

-- A reset renames a table, and the task's deletion takes its place in the draft during the build.
CALL replay('require first warehouse t1 b v0; save first; finish; reset first orders; rename first warehouse t1 t3;
    save first; validate first; delete first warehouse; save first; rest',
    '{user: publishFailed}');

-- A task is copied while a pause owes it an exclusion, and joins the copy's draft as a reader.
CALL replay('exclude first warehouse t1 a; save first; finish; reset first orders; save first; finish; pause;
    touch warehouse; finish; resume; reset second orders; clone second warehouse flowctl; push second; rest',
    '{put_back, kept}');

-- A second reset overtakes the policy of the first, and so starts the grace period again.
CALL replay('policy first warehouse t1 disableBinding; require first warehouse t1 c v0; save first; finish;
    grace acme 0; reset first orders; save first; commit first; infer orders b; commit orders; reset first orders;
    push first; validate first; sweep; rest',
    '{disabling, overtaken}');

-- A renamed table is being built with a parent, which the live spec and the draft then both lose.
CALL replay('infer orders n/x; finish; declare first orders n; exclude first warehouse t1 n/x; reset first orders;
    save first; commit first; rename first warehouse t1 t2; save first; validate first; infer orders; commit orders;
    save first; rest',
    '{parent_excluded, parent_freed}');

-- A sealed draft has the copy that was added when it was staged.  That is no user's edit.
CALL replay('require first warehouse t1 c v0; save first; finish; reset first orders; save first; commit first;
    declare first orders c; push first; commit first',
    '{put_back, restored}');

-- A file joins a queued draft. A colleague's exclusion of its held field is published first.
CALL replay('require first warehouse t1 b v0; save first; finish; reset first orders; save first; finish;
    copy first orders dashboard; save first; copy first warehouse git; save first; validate first;
    exclude second warehouse t1 b; save second; commit second; rest',
    '{user: publishFailed}');

-- A held requirement is overruled by an exclusion that joins the draft during a build in a pause.
CALL replay('require first warehouse t1 c v0; save first; finish; reset first orders; save first; finish; pause;
    rotate first warehouse s1; save first; validate first; exclude first warehouse t1 c; read first; commit first; rest',
    '{superseded}');
