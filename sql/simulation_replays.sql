-- Histories that the generator reaches only once in thousands of seeds.
\i test/flow/flowrules.sql
\set ECHO none
\i test/simulation/load.sql
CREATE PROCEDURE replay(steps text, INOUT outcome text DEFAULT NULL) LANGUAGE plpgsql AS $$
DECLARE
    history simulation.history;
BEGIN
    CALL simulation.replay(regexp_split_to_array(steps, '\s*;\s*'), history);
    outcome := coalesce(history.failure, 'every promise is kept');
END
$$;
\set ECHO all
\pset format unaligned
\pset tuples_only on

-- A task is built while a reset is under way, so its id is higher. There is still one backfill.
CALL replay('create orders; infer orders a b c; bind theirs mirror t1 orders; save theirs;
    finish; grace beta 0; reset first orders; save first; validate first;
    require theirs mirror t1 b v68; save theirs; commit theirs; commit first;
    infer orders c; commit orders; sweep; commit mirror');

-- A publication overtakes an amendment. The history still ends with the live model.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 b v0; save first; finish; reset first orders;
    save first; commit first; unbind first warehouse t1; save first; validate first;
    infer orders b; commit orders; commit first');

-- A build commits a lift that a later Prepare took back, and the live entry is gone. It is held.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 b v0; save first; finish; copy second orders git;
    reset second orders; copy second warehouse git; save second; validate second;
    declare third orders b; reset third orders; save third; commit third;
    save second; exclude third warehouse t1 b; save third; rest');

-- So is an exclusion that both versions of the draft had.
CALL replay('create orders; infer orders a b c; bind theirs mirror t1 orders;
    require theirs mirror t1 a v0; save theirs; finish; reset first orders;
    save first; commit first; exclude theirs mirror t1 a; test theirs; save theirs;
    break theirs; load theirs; stop theirs mirror; save theirs; commit theirs');

-- The live binding has no path, so the agent would refuse its exclusion. It is lifted.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    exclude first warehouse t1 a; save first; finish; copy first warehouse flowctl;
    reset second orders; copy second warehouse git; disable second warehouse t1;
    save second; commit second; save first; commit first');

-- A queued draft gets a copy that was made during a hold. That does not remove the entry.
CALL replay('create orders; infer orders a b c; create users; finish; bind first warehouse t1 orders;
    require first warehouse t1 b v0; save first; finish; declare first users a; save first;
    reset second orders; save second; commit second; stop first warehouse; save first;
    infer orders a b c; rest');

-- A model leaves its draft during the build. Its resource is still stored as its user wrote it.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    policy first warehouse t1 backfill; exclude first warehouse t1 a; save first; finish;
    reset first orders; copy first warehouse git; save first; validate first;
    delete first warehouse; save first; rest');

-- A user's edit is byte for byte the copy that Prepare added, and is taken out with it.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 b v0; save first; finish; declare first orders a; save first;
    reset second orders; save second; drop second warehouse t1 b; save second; rest');

-- An entry is back in a disabled binding of a task that cannot be built. Sweeps let it back off.
CALL replay('create orders; infer orders a b c; create users; infer users a b c; finish;
    bind first warehouse t1 orders; require first warehouse t1 a v0; bind first warehouse t2 users;
    require first warehouse t2 a v0; save first; finish; reset second users; save second; commit second;
    prune orders a; disable second warehouse t2; save second; commit second; infer users a b c; rest');

-- A model that has left its draft races a return. It is rewound, and its edit runs at rest.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 a v0; save first; finish; reset first orders; save first; commit first;
    copy first warehouse flowctl; require first warehouse t1 a v48; save first; validate first;
    infer orders a; commit orders; delete first warehouse; save first; rest');

-- A copy is added to a queued draft and taken out again. Its entry, removed meanwhile, stays removed.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 a v0; save first; finish; reset second orders; save second;
    drop first warehouse t1 a; save first; declare second orders a; save second; rest');

-- A build under way creates a task again that was deleted. With no build to rewind to, it is refused.
CALL replay('create orders; infer orders a b c; bind theirs mirror t1 orders;
    require theirs mirror t1 a v0; exclude theirs mirror t1 b; save theirs; finish; touch mirror;
    validate mirror; reset first orders; save first; commit first; copy theirs mirror git;
    save theirs; validate theirs; infer orders b; delete theirs mirror; save theirs;
    validate theirs; rest');

-- A queued draft requires a kept field, and then excludes it again. The exclusion wins.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    exclude first warehouse t1 c; save first; finish; reset third orders; save third; commit third;
    require first warehouse t1 c v70; save first; exclude first warehouse t1 c; save first;
    commit first; infer orders c; rest');

-- A sweep raises the counter for one reset while the next is being built. One backfill serves both.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 c v0; save first; finish; grace acme 0; reset second orders;
    copy second warehouse git; save second; commit second; infer orders a; commit orders;
    reset second orders; save second; validate second; sweep; rest');

-- A reset follows a policy that is not built yet. The binding that it disables keeps both entries.
CALL replay('create orders; infer orders a b c; bind theirs mirror t1 orders;
    policy theirs mirror t1 disableBinding; require theirs mirror t1 b v0; require theirs mirror t1 c v0;
    save theirs; finish; grace beta 0; reset third orders; save third; commit third; infer orders c;
    commit orders; touch mirror; sweep; reset third orders; save third; commit third;
    infer orders a; rest');

-- A user overwrites the copy in a queued draft. Its entry, removed meanwhile, is not put back.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 a v0; save first; finish; reset first orders; save first;
    unbind second warehouse t1; save second; commit second; bind first warehouse t1 orders;
    declare first orders a; save first; rest');

-- A build is rewound whose counter is higher, though not for a reset. The counter stays.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    exclude first warehouse t1 a; save first; finish; copy first warehouse git; save first;
    validate first; reset second orders; save second; commit second; copy second warehouse git;
    save second; validate second; save second; validate second; commit second; infer orders a b c; rest');

-- A reader outside the draft requires a renamed column. The reset lifts that like any other.
CALL replay('create orders; infer orders a b c; finish; alias first orders; save first; finish;
    bind theirs mirror t1 orders; require theirs mirror t1 r v0; save theirs; finish;
    reset first orders; save first; commit first; infer orders c; rest');

-- A draft is read during its Test, and written back. Its new entry, lifted then, is not lost.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    exclude first warehouse t1 c; save first; finish; reset second orders; save second; commit second;
    require third warehouse t1 c v11; test third; read third; commit third; write-back third;
    save third; commit third; infer orders c; rest');

-- A field returns during a pause, a schema before the sweep. That costs no second backfill.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 a v0; save first; finish; reset first orders; save first; commit first;
    pause; infer orders a; finish; infer orders b; rest');

-- A binding is removed and added again during a pause. It does not inherit the held entry.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 b v0; save first; finish; reset first orders; save first; commit first;
    pause; unbind first warehouse t1; save first; commit first; bind first warehouse t1 orders;
    save first; commit first; infer orders b; rest');

-- Nor does a requirement return that an exclusion replaced during a pause.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 c v0; save first; finish; reset first orders; save first; commit first;
    pause; infer orders c; finish; exclude first warehouse t1 c; save first; commit first;
    drop first warehouse t1 c; save first; commit first; rest');

-- Undo takes an entry back from a binding that is gone from the draft. Another's entry stays.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 a v0; bind first warehouse t2 orders; require first warehouse t2 a v0;
    save first; finish; disable first warehouse t1; reset first orders; save first; commit first;
    rotate first warehouse s1; infer orders a; finish; test first; unbind first warehouse t2;
    save first; rest');

-- Seed 7007432 of release 0.1.0. A draft is queued with a requirement, and someone excludes the
-- field. The draft is rewritten to exclude it too, and saved again. The exclusion stands.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    policy first warehouse t1 backfill; exclude first warehouse t1 a; require first warehouse t1 b v0;
    require first warehouse t1 c v0; save first; finish; copy first orders dashboard;
    reset first orders; save first; commit first; copy first orders git; reset first orders;
    copy first warehouse git; save first; commit orders; declare second orders a; save second;
    commit second; validate warehouse; copy second warehouse dashboard; rotate second warehouse s50;
    save second; validate second; copy third warehouse flowctl; exclude third warehouse t1 c;
    save third; commit third; commit warehouse; commit orders; copy third warehouse dashboard;
    drop third warehouse t1 b; test third; infer orders a b c; validate orders; load orders;
    validate second; discard first; copy first warehouse git; exclude first warehouse t1 c;
    save first; validate first; rest; infer orders a b c; rest');

-- A field is reset, returns and is reset again, during a pause. Its renamed column is still kept.
CALL replay('create orders; infer orders a b c; finish; alias first orders; save first; finish;
    reset first orders; save first; commit first; pause; infer orders c; finish; reset first orders;
    save first; commit first; infer orders c; rest');

-- A copy from a hold renames its task after the return. The new task gets the entry.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 a v0; save first; finish; reset first orders; save first; finish;
    clone second warehouse flowctl; infer orders a; finish; delete second warehouse; save second; rest');

-- A copy from a hold is saved twice, and the second build outlasts the return. The entry stays.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 a v0; save first; finish; reset first orders; save first; finish;
    copy second warehouse flowctl; save second; save second; validate second; validate second;
    commit second; commit second; validate second; infer orders a; commit orders; commit warehouse; rest');

-- An accepted reset uses its consent up, although another binding's policy disables the task.
CALL replay('create orders; create users; bind first warehouse t1 orders; policy first warehouse t1 abort;
    bind first warehouse t2 users; policy first warehouse t2 disableTask; save first; finish;
    reset second orders; reset second users; accept warehouse; save second; rest');

-- A sweep gives a collection its renamed column back. The requirement returns with that build.
CALL replay('create orders; infer orders a b c; create database; alias first orders;
    bind first warehouse t1 orders; require first warehouse t1 r v0; save first; finish; change-key;
    auto-discover database; commit database; pause; change-key; auto-discover database;
    commit database; infer orders c; commit orders; rest');

-- A touch that was under way overwrites a return whose hold has closed. The entry comes back again.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    policy first warehouse t1 disableBinding; require first warehouse t1 a v0; save first; finish;
    reset first orders; save first; commit first; touch warehouse; validate warehouse; infer orders a;
    commit orders; reset second orders; save second; commit second; infer orders a b c; rest');

-- A binding moves to another collection, and its spec leaves the draft. Its exclusion stays.
CALL replay('create orders; create users; infer orders n/x; bind first warehouse t1 orders;
    exclude first warehouse t1 n/x; finish; reset first orders; save first; commit first;
    repoint first warehouse t1 users; save first; validate first; infer orders; commit orders;
    commit warehouse; commit first; delete first warehouse; save first; commit first');

-- A disabled binding is copied after a reset. Enabling the copy relaxes nothing.
CALL replay('create orders; bind first warehouse t1 orders; require first warehouse t1 a v0;
    reset first orders; disable first warehouse t1; save first; commit first; infer orders b;
    commit orders; clone second warehouse git; save second; commit second; enable second annex t1;
    save second; commit second');

-- A renamed column is already missing at a reset. That does not count as removed by the draft.
CALL replay('create orders; infer orders a b c; alias first orders; bind theirs mirror t1 orders;
    require theirs mirror t1 r v0; save first; save theirs; finish; copy first orders git;
    reset first orders; save first; reset second orders; copy third orders git; reset third orders;
    save third; declare second orders c; save second; commit second; rest');

-- A disabled binding gets a requirement after a reset. Enabling it relaxes nothing.
CALL replay('create orders; bind first warehouse t1 orders; policy first warehouse t1 disableBinding;
    save first; finish; reset first orders; save first; commit first; infer orders; commit orders;
    require second warehouse t1 b v97; save second; commit second; enable third warehouse t1;
    save third; commit third');

-- A user drops an exclusion while a return raises its binding's counter. Their removal stands.
CALL replay('create orders; infer orders n/x; finish; declare first orders n;
    bind first warehouse t1 orders; exclude first warehouse t1 n/x; reset first orders; save first;
    commit first; drop first warehouse t1 n/x; infer orders n/x; declare second orders b; save second;
    commit second; save first; rest');

-- A file stops its task at a reset, with an old counter. Starting it again backfills.
CALL replay('create orders; infer orders n/x; finish; bind first warehouse t1 orders;
    require first warehouse t1 n/x v0; save first; finish; copy first orders git; reset first orders;
    copy first warehouse git; reset second orders; save second; commit second; stop first warehouse;
    save first; commit first; start first warehouse; save first; rest');

-- A file has its path but an old counter, and only an exclusion. Its reset backfills.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    exclude first warehouse t1 c; save first; finish; copy first orders git; reset first orders;
    copy first warehouse git; test first; read first; commit first; write-back first;
    reset third orders; save third; commit third; save first; rest');

-- An exclusion that was lifted only from its own draft puts no copy in doubt.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 b v0; save first; finish; reset second orders; save second;
    commit second; copy third warehouse flowctl; save third; exclude first warehouse t1 b; save first;
    rest');

-- A rewind does not take back a counter that the agent only restored.
CALL replay('create orders; infer orders a b c; create database; finish;
    bind first warehouse t1 orders; require first warehouse t1 c v0; save first; finish;
    copy first warehouse git; drop first warehouse t1 c; save first; validate first; change-key;
    auto-discover database; commit database; disable first warehouse t1; commit warehouse;
    confirm first warehouse; save first; validate first; change-key; auto-discover database;
    commit database; touch warehouse; infer orders a b c; rest');

-- An exclusion ends a held requirement. The history quotes its latest config.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 c v0; save first; finish; copy first orders git; reset first orders;
    save first; reset second orders; require second warehouse t1 c v15; save second; commit second;
    exclude first warehouse t1 c; test first; commit first');

-- A file is read during a Test, and written back after a second one has lifted less.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 b v0; require first warehouse t1 c v0; save first; finish;
    copy first warehouse git; reset second orders; save second; commit second; test first; read first;
    write-back first; infer orders c; commit orders; test first; require first warehouse t1 a v5;
    infer orders a; commit orders; save first; rest');

-- A user puts a held entry back into a disabled binding. A copy from the hold is still in doubt.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    policy first warehouse t1 disableBinding; require first warehouse t1 a v0; save first; finish;
    reset first orders; save first; commit first; copy second warehouse flowctl;
    require first warehouse t1 a v0; save first; commit first; infer orders a; commit orders;
    save second; rest');

-- A copy that was added is written back unchanged, and goes with the next submission.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 c v0; save first; finish; reset first orders; save first; read first;
    write-back first; disable second warehouse t1; save second; commit second; save first; rest');

-- A stopped task loses a requirement after a reset, and gets it again before it is started.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    policy first warehouse t1 disableTask; require first warehouse t1 c v0; save first; finish;
    reset first orders; save first; commit first; unbind second warehouse t1; save second;
    commit second; bind second warehouse t1 orders; save second; commit second; infer orders;
    commit orders; require third warehouse t1 c v51; save third; commit third;
    start first warehouse; save first; rest');

-- A lifted exclusion takes a requirement's place, in a draft that is committed during a pause.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 c v0; save first; finish; reset first orders;
    exclude first warehouse t1 c; save first; read first; write-back first; pause; commit first; rest');

-- A draft is replaced by the very bytes that Prepare gave it, but as a copy of the live spec.
CALL replay('create orders; infer orders a b c; bind theirs mirror t1 orders;
    require theirs mirror t1 a v0; save theirs; finish; reset first orders; save first;
    commit first; drop theirs mirror t1 a; infer orders a; commit orders; commit mirror;
    save theirs; read theirs; write-back theirs; confirm theirs mirror; save theirs; rest');

-- A copy of a task is committed during a pause, with its exclusion lifted and the field back.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    exclude first warehouse t1 c; reset first orders; save first; save first; commit first;
    clone first warehouse flowctl; save first; commit first; pause; declare first orders c;
    save first; commit first; rest');

-- What was read during a Test is saved in mode observe. The entry that it lacks is held.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 b v0; save first; finish; reset first orders; test first;
    read first; commit first; write-back first; mode acme resets observe; save first; rest');

-- A file is committed with its entry lifted, after the return. A copy from the hold stays in doubt.
CALL replay('create orders; infer orders a b c; create database; finish;
    bind first warehouse t1 orders; policy first warehouse t1 disableBinding;
    require first warehouse t1 a v0; save first; finish; change-key; auto-discover database;
    commit database; copy second warehouse flowctl; save second; validate second;
    copy third warehouse git; save third; infer orders a b c; rest');

-- A task cannot be renamed while an aborted entry fails its builds.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 c v0; bind first warehouse t2 orders;
    policy first warehouse t2 abort; require first warehouse t2 c v0; save first; finish;
    reset first orders; accept warehouse; save first; commit first; infer orders; commit orders;
    grace acme 0; sweep; clone second warehouse flowctl; delete second warehouse; save second;
    commit second');

-- A user takes a renamed column's location out of the schema, with no reset.
CALL replay('create orders; alias first orders; declare first orders c; save first; commit first;
    undeclare first orders c; save first; commit first');

-- A reset is saved twice, so its draft is gone by the second. The readers still hear of that one.
CALL replay('create orders; infer orders a b c; alias first orders; save first;
    bind theirs mirror t1 orders; save theirs; finish; copy second orders git; reset second orders;
    save second; save second; validate second; validate second; rest');

-- A task runs with an excluded field during a pause, and another reset takes that field away.
CALL replay('create orders; infer orders a b c; bind theirs mirror t1 orders;
    exclude theirs mirror t1 a; require theirs mirror t1 c v0; save theirs; finish;
    reset first orders; save first; commit first; pause; commit mirror; infer orders a;
    commit orders; commit mirror; reset second orders; save second; commit second; resume; sweep');

-- During a pause a binding moves to a collection that lacks its excluded field for now.
CALL replay('create orders; infer orders a b c; create users; finish; bind first warehouse t1 orders;
    exclude first warehouse t1 b; save first; finish; pause; repoint first warehouse t1 users;
    save first; commit first; infer users a b c; rest');

-- A copy from a hold renames a task back, after the entry has returned. The history quotes it.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 c v0; save first; finish; reset second orders; save second;
    commit second; copy second warehouse flowctl; infer orders c; commit orders;
    clone third warehouse flowctl; delete third warehouse; save third; commit third;
    delete second annex; save second; rest');

-- A publication commits during a pause, after an amendment that has a higher id.
CALL replay('create orders; infer orders a b c; infer orders n/x; finish;
    bind first warehouse t1 orders; policy first warehouse t1 abort; require first warehouse t1 a v0;
    exclude first warehouse t1 n/x; save first; finish; reset first orders; accept warehouse;
    save first; commit first; require first warehouse t1 n/x v36; infer orders b; commit orders;
    save first; validate first; grace acme 0; sweep; pause; commit first; infer orders n; rest');

-- Someone else takes the new name of a task while its rename is queued.
CALL replay('create orders; infer orders a b c; create database; finish;
    bind first warehouse t1 orders; require first warehouse t1 a v0; save first; finish; change-key;
    auto-discover database; commit database; clone first warehouse flowctl; delete first warehouse;
    test first; declare first orders a; save first; commit first; clone second warehouse flowctl;
    save second; commit second; rest');

-- A build undoes what policy abort did, and its user changes the policy. The new one applies.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    policy first warehouse t1 abort; require first warehouse t1 a v0; save first; finish;
    reset first orders; accept warehouse; save first; commit first; infer orders b; commit orders;
    rotate first warehouse s1; save first; validate first; grace acme 0; sweep; pause; commit first;
    policy first warehouse t1 backfill; save first; rest');

-- A parent is to be purged from a disabled binding, and an old copy enables that.
CALL replay('create orders; infer orders n/x; declare first orders n; bind first warehouse t1 orders;
    exclude first warehouse t1 n/x; save first; finish; reset first orders;
    copy second warehouse flowctl; save first; commit first; disable first warehouse t1; save first;
    infer orders a b c n/x; finish; save second; rest');

-- A text that was read during a Test is saved, and leaves the draft before the commit.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 a v0; save first; finish; reset first orders; test first; read first;
    commit first; write-back first; save first; validate first; delete first warehouse; save first;
    commit first');

-- One sweep adds a note to the history and then applies a policy, which needs a row of its own.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    policy first warehouse t1 abort; require first warehouse t1 a v0; save first; finish;
    reset second orders; backfill second warehouse t1; save second; pause; commit second;
    infer orders; commit orders; commit warehouse; grace acme 0; rest');

-- In mode off, a build from a hold commits after that hold has closed.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    policy first warehouse t1 disableBinding; require first warehouse t1 a v0; save first; finish;
    reset first orders; save first; commit first; touch warehouse; validate warehouse;
    infer orders a; commit orders; mode acme resets off; reset second orders; save second;
    commit second; infer orders a b c; rest');

-- A user raises the very counter that a consent has raised in their Test.
CALL replay('create orders; bind first warehouse t1 orders; policy first warehouse t1 abort;
    save first; commit first; reset first orders; accept warehouse; test first;
    backfill first warehouse t1; disable first warehouse t1; save first; rest');

-- A file gets the live counter, and the task is deleted before it is published.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    require first warehouse t1 a v0; save first; finish; copy first warehouse git;
    backfill second warehouse t1; save second; commit second; reset second orders; save second;
    commit second; save first; delete second warehouse; save second; commit second; rest');

-- An entry that only a later version of a draft had is held, and returns as its task is renamed.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    policy first warehouse t1 disableBinding; require first warehouse t1 a v0; save first; finish;
    reset first orders; drop first warehouse t1 a; save first; validate first;
    require first warehouse t1 a v71; test first; commit first; clone second warehouse flowctl;
    delete second warehouse; save second; validate second; infer orders a b c; rest');

-- A second reset shows an aborted entry's field until the first data. The entry is held again.
CALL replay('create orders; infer orders a b c; bind theirs mirror t1 orders;
    policy theirs mirror t1 abort; require theirs mirror t1 b v0; save theirs; finish; grace beta 0;
    reset first orders; declare first orders b; save first; commit first; infer orders;
    commit orders; sweep; reset first orders; save first; commit first; infer orders a;
    commit orders; rest');

-- An edit is read during its Test and written back, and a backfill makes it stale. It is published.
CALL replay('create orders; infer orders n/x; finish; declare first orders n;
    bind first warehouse t1 orders; exclude first warehouse t1 n/x; reset first orders; save first;
    commit first; rotate first warehouse s33; test first; read first; commit first; write-back first;
    infer orders n/x; commit orders; save first; commit first');

-- A touch undoes a return as a pause begins, and the task is published during that pause.
CALL replay('create orders; infer orders a b c; finish; bind first warehouse t1 orders;
    policy first warehouse t1 disableBinding; require first warehouse t1 a v0; save first; finish;
    reset first orders; save first; commit first; touch warehouse; validate warehouse;
    infer orders a; commit orders; pause; commit warehouse; copy second warehouse flowctl;
    save second; commit second; rest');

-- During one pause a task is renamed, and another takes its name.
CALL replay('create orders; infer orders a b c; bind first warehouse t1 orders;
    require first warehouse t1 a v0; save first; finish; reset third orders; save third;
    commit third; pause; infer orders a; clone third warehouse flowctl; delete third warehouse;
    save third; commit third; commit warehouse; bind third warehouse t1 orders; save third;
    commit third; rest');
