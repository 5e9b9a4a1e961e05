"""Copies of a task: in git, pulled during a hold, read during a Test, or under another name."""

from rig import case, check, equal, quiet, specs, succeeds
from scenes.orders import (
    EXCLUDE,
    IN_A_HOLD,
    NO_TOTAL,
    ORDERS,
    REQUIRE,
    WAREHOUSE,
    data,
    fields,
    history_names,
    holds,
    in_a_hold,
    pipeline,
    reader,
    reset,
    reset_draft,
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
    whole_again(world, user, require={})


@case
def a_spec_pulled_in_a_hold_is_refused_with_the_entry(world):
    user = in_a_hold(world)
    pulled = user.model(WAREHOUSE)
    data(world)
    result = user.push({WAREHOUSE: pulled})
    check(specs.compact(REQUIRE)[1:-1] in str(result) and not result.ok, f"the old copy: {result}")
    pulled["bindings"][0]["fields"]["require"] = REQUIRE
    succeeds(user.push({WAREHOUSE: pulled}), "the copy with the entry pasted in")
    quiet(world)
    whole_again(world, user)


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
def an_entry_that_a_rename_drops_is_quoted(world):
    user = in_a_hold(world)
    data(world)
    model = specs.materialization(specs.reads(ORDERS, exclude=EXCLUDE))
    succeeds(user.push({COPY: model, WAREHOUSE: None}), "the rename")
    history_names(user, specs.compact(REQUIRE["total"]), COPY)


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
