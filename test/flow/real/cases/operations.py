"""What an operator does while holds are open: pausing, releasing, modes and detaching."""

import contextlib

import psycopg

from rig import case, check, equal, quiet, specs, succeeds
from rig.errors import Failure
from scenes.orders import (
    ENTRIES,
    EXCLUDE,
    ORDER,
    ORDERS,
    RUNNING_CONFIG,
    WAREHOUSE,
    data,
    debugging,
    fields,
    in_a_hold,
    pipeline,
    reset,
    reset_draft,
)
from scenes.promises import at_rest, every_build, whole_again


@case
def a_sweep_catches_up_with_a_return_during_a_pause(world):
    user = in_a_hold(world)
    world.operate("select flowrules.pause()")
    data(world)
    world.operate("select flowrules.resume()")
    world.sweep()
    quiet(world)
    equal(fields(user), ENTRIES, "the fields")
    equal(world.plane.running(WAREHOUSE)[0].config, RUNNING_CONFIG, "the config that runs")
    check("tax_id" not in world.plane.running(WAREHOUSE)[0].fields, "the excluded field runs")
    at_rest(world)


@case
def a_sweep_puts_back_an_exclusion_deleted_during_a_pause(world):
    user = in_a_hold(world)
    world.operate("select flowrules.pause()")
    data(world, {"id": 1})
    world.operate("select flowrules.resume()")
    world.sweep()
    data(world)
    whole_again(world, user)


@case
def a_sweep_catches_up_with_a_reset_that_committed_during_a_pause(world):
    user = pipeline(world)
    with world.plane.stall(WAREHOUSE) as reached:
        job = reset_draft(user).submit()
        world.until(reached.is_set, "the validation")
        world.operate("select flowrules.pause()")
    succeeds(job.wait(), "the reset")
    quiet(world)
    world.operate("select flowrules.resume()")
    world.sweep()
    data(world)
    whole_again(world, user)


@case
def a_sweep_follows_a_table_that_was_renamed_during_a_pause(world):
    user = in_a_hold(world)
    world.operate("select flowrules.pause()")
    model = user.model(WAREHOUSE)
    model["bindings"][0]["resource"]["table"] = "orders_v2"
    succeeds(user.publish({WAREHOUSE: model}), "the rename")
    world.operate("select flowrules.resume()")
    world.sweep()
    data(world)
    whole_again(world, user)


@case
def a_sweep_names_a_task_that_ran_with_an_excluded_column(world):
    user = pipeline(world, specs.reads(ORDERS, exclude=EXCLUDE))
    world.operate("select flowrules.pause()")
    reset(world, user)
    succeeds(debugging(user).publish(), "the edit")
    data(world)
    world.operate("select flowrules.resume()")
    check("exposed" in world.sweep(), "the sweep does not name the task")
    quiet(world)
    equal(fields(user).get("exclude"), EXCLUDE, "the exclusions")
    check("tax_id" not in world.plane.running(WAREHOUSE)[0].fields, "the excluded field runs")
    at_rest(world)


@case
def a_forced_detach_puts_the_entries_back(world):
    user = in_a_hold(world)
    with contextlib.suppress(psycopg.errors.ObjectInUse):
        world.sql("select flowrules.detach()")
        raise Failure("detach() went ahead with open holds")
    world.sql("select flowrules.detach(force => true)")
    world.sql("drop extension flowrules")
    world.settle()
    equal(fields(user), ENTRIES, "the fields")
    check(
        "total" in world.errors().get(WAREHOUSE, ""),
        f"the task should fail to build: {world.errors()}",
    )
    world.infer(ORDERS, ORDER)
    world.elapse(hours=1)
    quiet(world)
    whole_again(world, user)


@case
def a_released_entry_stays_out(world):
    user = in_a_hold(world)
    world.operate("select flowrules.release(%s, 'total')", WAREHOUSE)
    data(world)
    equal(fields(user), {"exclude": EXCLUDE, "recommended": True}, "the fields")
    every_build(world, require={})
    at_rest(world)


@case
def observe_mode_is_stock(world):
    world.operate("select flowrules.set_mode('', 'observe')")
    user = pipeline(world)
    draft = reset_draft(user)
    texts = draft.texts()
    check(not draft.publish().ok, "the reset published")
    equal(draft.texts(), texts, "the draft")
    world.operate("select flowrules.set_mode('acme/', 'enforce')")
    reset(world, user)
    world.operate("select flowrules.set_mode('acme/', 'off')")
    data(world)
    whole_again(world, user)
