"""Copies of a task: in git, pulled during a hold, read during a Test, or under another name."""

from rig import case, check, equal, quiet, specs, succeeds
from scenes.orders import (
    EXCLUDE,
    IN_A_HOLD,
    NO_TOTAL,
    ORDER,
    ORDERS,
    REFUNDS,
    REQUIRE,
    WAREHOUSE,
    data,
    debugging,
    fields,
    history_names,
    holds,
    in_a_hold,
    pipeline,
    reader,
    reset,
    reset_draft,
    two_tables,
)
from scenes.promises import at_rest, whole_again

COPY = "acme/copy"


def push(world, user, binding, what, **others):
    """Tests and publishes WAREHOUSE as a file has it."""
    draft = user.draft({WAREHOUSE: specs.materialization(binding), **others}, expect_pub_id=None)
    texts = draft.texts()
    succeeds(draft.dry_run(), f"the test of {what}")
    equal(draft.texts(), texts, "the draft after its test")
    succeeds(draft.publish(), what)
    quiet(world)


def reset_from_files(world, binding):
    user = pipeline(world, binding)
    push(world, user, binding, "the reset", **{ORDERS: user.model(ORDERS) | {"reset": True}})
    push(world, user, binding, "the same file in the hold")
    data(world)
    push(world, user, binding, "the same file after the return")
    whole_again(world, user)


@case
def a_reset_from_files_backfills_once(world):
    reset_from_files(world, reader())


@case
def a_stale_path_does_not_block_a_reset(world):
    resource = {"table": "orders_v2", "_meta": {"path": ["orders"]}}
    reset_from_files(world, reader() | {"resource": resource})


@case
def a_file_disables_its_binding_in_a_hold(world):
    user = in_a_hold(world)
    push(world, user, reader() | {"disable": True}, "disabling it")
    data(world, NO_TOTAL)
    push(world, user, reader(), "enabling it")
    data(world)
    whole_again(world, user)


@case
def a_binding_that_a_file_had_disabled_is_backfilled(world):
    user = pipeline(world)
    push(world, user, reader() | {"disable": True}, "disabling it")
    reset(world, user)
    data(world, NO_TOTAL)
    push(world, user, reader(), "enabling it")
    data(world)
    whole_again(world, user)


@case
def a_requirement_that_is_deleted_from_the_file_stays_out(world):
    user = in_a_hold(world)
    push(world, user, specs.reads(ORDERS, exclude=EXCLUDE), "the file without it")
    history_names(user, specs.compact(REQUIRE["total"]))
    data(world)
    whole_again(world, user, backfill=2, require={})  # uncast, it does not fit its column of text


def written_back_after_its_test(world, user):
    draft = reset_draft(user)
    with world.plane.stall(WAREHOUSE) as reached:
        test = draft.submit(dry_run=True)
        world.until(reached.is_set, "the validation")
        texts = draft.texts()
    succeeds(test.wait(), "the test")
    for name, text in texts.items():
        draft.put(name, text)
    return draft


@case
def a_draft_that_is_read_during_its_test_loses_nothing(world):
    user = pipeline(world)
    succeeds(written_back_after_its_test(world, user).publish(), "the save")
    quiet(world)
    holds(world, IN_A_HOLD, "after the save")
    data(world)
    whole_again(world, user)


@case
def such_a_text_loses_nothing_if_it_leaves_the_draft_during_its_save(world):
    user = pipeline(world)
    draft = written_back_after_its_test(world, user)
    with world.plane.stall(WAREHOUSE) as reached:
        job = draft.submit()
        world.until(reached.is_set, "the validation")
        draft.remove(WAREHOUSE)
    succeeds(job.wait(), "the save")
    data(world)
    whole_again(world, user)


@case
def a_task_with_a_kept_exclusion_can_be_copied(world):
    user = in_a_hold(world)
    data(world, {"id": 1, "total": 5})
    succeeds(user.publish({COPY: user.model(WAREHOUSE)}), "the copy")
    data(world)
    whole_again(world, user, task=COPY)


@case
def a_renamed_task_takes_its_holds_along(world):
    user = in_a_hold(world)
    succeeds(user.publish({COPY: user.model(WAREHOUSE), WAREHOUSE: None}), "the rename")
    holds(world, IN_A_HOLD, "of the new task", task=COPY)
    data(world)
    whole_again(world, user, task=COPY)


@case
def a_column_can_be_excluded_in_the_reset_that_purges_it(world):
    user = pipeline(world, specs.reads(ORDERS))
    draft, model = reset_draft(user), user.model(WAREHOUSE)
    model["bindings"][0]["fields"]["exclude"] = EXCLUDE
    draft.put(WAREHOUSE, model)
    succeeds(draft.publish(), "the reset")
    data(world)
    equal(fields(user).get("exclude"), EXCLUDE, "the exclusions")
    for activation in world.plane.ran(WAREHOUSE):
        [binding] = activation.bindings
        equal("tax_id" in binding.fields, binding.backfill == 0, "whether a table has tax_id")
    at_rest(world)


@case
def a_file_that_was_pulled_in_a_hold_publishes_at_every_later_stage(world):
    user = in_a_hold(world)
    [pulled] = user.model(WAREHOUSE)["bindings"]
    for document in NO_TOTAL, ORDER:
        data(world, document)
        push(world, user, pulled, f"the file after {document}")
    reset(world, user)
    push(world, user, pulled, "the file after another reset")
    data(world)
    push(world, user, pulled, "the file at the end")
    whole_again(world, user, backfill=2)


@case
def a_file_removes_a_requirement_long_after_its_return(world):
    user = pipeline(world)
    [pulled] = user.model(WAREHOUSE)["bindings"]
    reset(world, user)
    data(world)
    succeeds(debugging(user).publish(), "set-up: an edit in the dashboard")
    world.elapse(days=100)
    world.sweep()
    del pulled["fields"]["require"]
    push(world, user, pulled, "the file, which was pulled before the reset")
    equal(fields(user).get("require"), None, "the requirements")
    at_rest(world)


@case
def a_column_that_a_file_takes_off_the_allow_list_stays_out(world):
    user = pipeline(world, specs.reads(ORDERS, False, require={"total": {}, "tax_id": {}}))
    [pulled] = user.model(WAREHOUSE)["bindings"]
    reset(world, user)
    data(world, {"id": 1, "total": 5})
    push(world, user, pulled, "the file with the entry")
    del pulled["fields"]["require"]["tax_id"]
    push(world, user, pulled, "the file without it")
    data(world)
    check("tax_id" not in world.plane.running(WAREHOUSE)[0].fields, "the column runs")
    whole_again(world, user, require={"total": {}}, exclude=[])


@case
def a_reset_from_files_also_backfills_a_table_without_entries(world):
    bindings = [reader(), specs.reads(REFUNDS)]
    user = two_tables(world, *bindings)
    files = {name: user.model(name) | {"reset": True} for name in (ORDERS, REFUNDS)}
    succeeds(user.push(files | {WAREHOUSE: specs.materialization(*bindings)}), "the reset")
    for name in files:
        data(world, collection=name)
    whole_again(world, user)
    whole_again(world, user, require={}, exclude=[], source=REFUNDS)


@case
def a_file_that_is_queued_as_the_fields_return_keeps_its_entries(world):
    user = in_a_hold(world)
    draft = user.draft({WAREHOUSE: specs.materialization(reader())}, expect_pub_id=None)
    with world.queued(draft) as job:
        data(world)
    first = job.wait()
    if not first.ok:
        check("Publish again" in str(first), f"the refusal: {first}")
        succeeds(draft.publish(), "the second try")
    quiet(world)
    whole_again(world, user)
