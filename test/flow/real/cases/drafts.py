"""Tests, failed Saves, open editors and files kept in git."""

import json

from rig import case, check, equal, quiet, specs, succeeds
from scenes.orders import (
    IN_A_HOLD,
    ORDER,
    ORDERS,
    WAREHOUSE,
    data,
    debugging,
    declare_total,
    history_names,
    holds,
    in_a_hold,
    pipeline,
    reader,
    reset_draft,
)
from scenes.promises import whole_again


@case
def a_test_changes_nothing_and_the_save_holds_the_entries(world):
    user = pipeline(world)
    draft = reset_draft(user)
    texts, live = draft.texts(), user.live(WAREHOUSE)
    for _ in range(2):
        succeeds(draft.dry_run(), "the test")
        equal(draft.texts(), texts, "the draft after a test")
        equal(user.live(WAREHOUSE), live, "the live task after a test")
        holds(world, {}, "after a test")
    succeeds(draft.publish(), "the save")
    quiet(world)
    holds(world, IN_A_HOLD, "after the save")
    history_names(user, "total")
    data(world)
    history_names(user, "total")
    holds(world, {"total": "restored", "tax_id": "restored"}, "at the end")
    whole_again(world, user)


@case
def a_tested_reset_that_is_turned_off_holds_nothing(world):
    user = pipeline(world)
    draft = reset_draft(user)
    succeeds(draft.dry_run(), "the test")
    draft.put(ORDERS, user.model(ORDERS))
    succeeds(draft.publish(), "the save without the reset")
    quiet(world)
    holds(world, {}, "without a reset")
    whole_again(world, user, backfill=0)


@case
def a_failed_reset_changes_nothing(world):
    user = pipeline(world)
    draft = reset_draft(user)
    draft.put(WAREHOUSE, json.dumps(user.model(WAREHOUSE), indent=3))
    texts, live = draft.texts(), user.live(WAREHOUSE)
    world.plane.fail("the warehouse is down", when=lambda call: call.task == WAREHOUSE)
    check(not draft.publish().ok, "it published")
    equal((draft.texts(), user.live(WAREHOUSE)), (texts, live), "the draft and the live task")
    holds(world, {}, "after a failure")
    world.plane.mend()
    succeeds(draft.publish(), "the second try")
    data(world)
    whole_again(world, user)


@case
def test_and_save_agree_on_a_draft_that_brings_the_field_back(world):
    user = in_a_hold(world)
    draft = user.draft({ORDERS: declare_total(user), WAREHOUSE: user.model(WAREHOUSE)})
    succeeds(draft.dry_run(), "the test")
    succeeds(draft.publish(), "the save")
    quiet(world)
    whole_again(world, user)


@case
def a_users_draft_survives_a_touch_in_a_hold(world):
    user = in_a_hold(world)
    draft = debugging(user)
    data(world, {"id": 1})
    succeeds(draft.publish(), "a draft made before the touch")
    data(world)
    whole_again(world, user)


@case
def a_stale_editor_that_confirms_the_prepared_text_keeps_the_entry(world):
    user = in_a_hold(world)
    draft = debugging(user)
    data(world)
    succeeds(debugging(user).publish(), "the edit that makes the editor stale")
    world.operate("select flowrules.prepare_draft(%s)", draft.id)
    draft.put(WAREHOUSE, draft.texts()[WAREHOUSE])
    succeeds(draft.publish(), "the save")
    quiet(world)
    whole_again(world, user)


def git_file():
    """WAREHOUSE as its author wrote it: with no `_meta.path` and no `backfill`."""
    return specs.materialization(reader())


@case
def a_file_with_a_raised_backfill_publishes_at_every_stage(world):
    user, file = pipeline(world), git_file()
    file["bindings"][0]["backfill"] = 1
    succeeds(
        user.push({ORDERS: user.model(ORDERS) | {"reset": True}, WAREHOUSE: file}), "the reset"
    )
    quiet(world)
    succeeds(user.push({WAREHOUSE: file}), "the same file in the hold")
    data(world)
    succeeds(user.push({WAREHOUSE: file}), "the same file after the return")
    quiet(world)
    whole_again(world, user)


@case
def files_with_the_collection_bring_the_field_back(world):
    """The repository's collection has no inlined schema; CI publishes everything at each merge."""
    user = in_a_hold(world)
    live = user.model(ORDERS)
    files = {ORDERS: specs.collection(live["writeSchema"], live["key"]), WAREHOUSE: git_file()}
    succeeds(user.push(files), "the files in the hold")
    with world.parked(ORDERS):  # so that the user's publication inlines the new schema
        world.infer(ORDERS, ORDER)
        succeeds(user.push(files), "the files that bring the field back")
    quiet(world)
    whole_again(world, user)


def an_open_editor_outlasts(world, document):
    user = in_a_hold(world)
    editor, rows = debugging(user), len(user.history(WAREHOUSE))
    data(world, document)
    equal(len(user.history(WAREHOUSE)), rows, "rows of history after the return")
    succeeds(editor.publish(), "the editor that was left open")
    data(world)
    equal(user.model(WAREHOUSE).get("shards"), {"logLevel": "debug"}, "the edit")
    whole_again(world, user)


@case
def an_editor_opened_in_the_hold_saves_after_the_return(world):
    an_open_editor_outlasts(world, ORDER)


@case
def it_does_so_while_the_excluded_field_is_still_away(world):
    an_open_editor_outlasts(world, {"id": 1, "total": 5})
