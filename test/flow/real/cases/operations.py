"""What an operator does while holds are open: pausing, releasing, modes and detaching."""

import contextlib

import psycopg

from rig import case, check, equal, quiet, specs, succeeds
from rig.errors import Failure
from rig.plane.sources import Table
from scenes.orders import (
    ENTRIES,
    EXCLUDE,
    FOREIGN,
    IN_A_HOLD,
    NO_TOTAL,
    ORDER,
    ORDERS,
    REQUIRE,
    RUNNING_CONFIG,
    SOURCE,
    WAREHOUSE,
    capture_tables,
    data,
    debugging,
    fields,
    foreign_reader,
    history_names,
    holds,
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
def a_sweep_that_catches_up_and_applies_a_policy_makes_editors_stale(world):
    user = pipeline(world, specs.reads(ORDERS, require=REQUIRE), onIncompatibleSchemaChange="abort")
    world.operate("select flowrules.accept_reset(%s), flowrules.set_grace('', '0')", WAREHOUSE)
    with world.plane.stall(WAREHOUSE) as reached:
        job = reset_draft(user).submit()
        world.until(reached.is_set, "the validation")
        world.operate("select flowrules.pause()")
    succeeds(job.wait(), "the reset")
    data(world, NO_TOTAL)
    copied = user.history(WAREHOUSE)[-1]
    world.operate("select flowrules.resume()")
    equal(world.sweep(), ["held", "aborted"], "what the sweep does")
    equal(user.history(WAREHOUSE)[-2].spec, copied.spec, "the model that the reset published")
    check(user.live(WAREHOUSE).last_pub_id != copied.pub_id, "an older copy still looks current")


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


def an_edit_overtakes_abort_as_a_pause_begins(world, change):
    user = in_a_hold(world)
    data(world, NO_TOTAL)
    model = user.model(WAREHOUSE)
    model["onIncompatibleSchemaChange"] = "abort"
    succeeds(user.publish({WAREHOUSE: model}), "the new policy")
    quiet(world)
    world.operate("select flowrules.set_grace('', '0')")

    change(model)
    with world.plane.stall(WAREHOUSE) as reached:
        job = user.draft({WAREHOUSE: model}).submit()
        world.until(reached.is_set, "the validation")
        swept = world.operate("select action from flowrules.sweep()")
        equal(swept, [("aborted",)], "the sweep")
        world.operate("select flowrules.pause()")
    succeeds(job.wait(), "the edit")
    world.operate("select flowrules.resume()")
    world.operate("select flowrules.sweep()")
    return user


@case
def a_sweep_follows_a_rename_that_overtook_a_policy_during_a_pause(world):
    user = an_edit_overtakes_abort_as_a_pause_begins(
        world, lambda model: model["bindings"][0]["resource"].update(table="orders_v2")
    )
    equal(fields(user), ENTRIES, "the fields")


@case
def a_sweep_follows_a_new_policy_that_overtook_the_old_during_a_pause(world):
    user = an_edit_overtakes_abort_as_a_pause_begins(
        world, lambda model: model.update(onIncompatibleSchemaChange="backfill")
    )
    world.sweep()
    holds(world, {"total": "lapsed", "tax_id": "restored"}, "after the sweeps")
    data(world)
    whole_again(world, user)


@case
def a_sweep_puts_back_the_exclusion_of_a_binding_that_moved_during_a_pause(world):
    user = pipeline(world, specs.reads(ORDERS, exclude=EXCLUDE))
    [returns] = capture_tables(world, user, {"returns": Table()})
    world.operate("select flowrules.pause()")
    model = user.model(WAREHOUSE)
    model["bindings"][0]["source"] = returns
    succeeds(user.publish({WAREHOUSE: model}), "the move")
    equal(fields(user).get("exclude", []), [], "the exclusions that the agent leaves")
    world.operate("select flowrules.resume()")
    world.sweep()
    data(world, collection=returns)
    equal(fields(user).get("exclude"), EXCLUDE, "the exclusions")
    check("tax_id" not in world.plane.running(WAREHOUSE)[0].fields, "the excluded field runs")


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
def a_sweep_names_a_task_whose_excluded_column_has_left_again(world):
    user = pipeline(world, specs.reads(ORDERS))
    foreign_reader(world, specs.reads(ORDERS, exclude=EXCLUDE))
    reset(world, user)
    world.operate("select flowrules.pause()")
    data(world, {"id": 1})
    data(world)
    check("tax_id" in world.plane.running(FOREIGN)[0].fields, "set-up: the field does not run")
    with world.parked(FOREIGN):
        succeeds(reset_draft(user).publish(), "the second reset")
        world.operate("select flowrules.resume()")
        swept = world.operate("select catalog_name, action from flowrules.sweep()")
    check((FOREIGN, "exposed") in swept, f"the sweep does not name the task: {swept}")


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
    preview = world.operate("select field, outcome from flowrules.preview_reset(array[%s])", SOURCE)
    equal(dict(preview), {} if world.stock else IN_A_HOLD, "what enforcing would do")
    draft = reset_draft(user)
    texts = draft.texts()
    check(not draft.publish().ok, "the reset published")
    equal(draft.texts(), texts, "the draft")
    world.operate("select flowrules.set_mode('acme/', 'enforce')")
    reset(world, user)
    world.operate("select flowrules.set_mode('acme/', 'off')")
    data(world)
    whole_again(world, user)


@case
def mode_off_does_not_let_a_build_from_a_hold_undo_its_return(world):
    user = in_a_hold(world, onIncompatibleSchemaChange="disableBinding")
    world.operate("select flowrules.set_mode('acme/', 'off')")

    def total_is(state):
        query = "select state::text from flowrules.holds where field = 'total'"
        world.until(lambda: world.sql(query) == [(state,)], f"the hold is {state}")

    with world.parked(SOURCE), world.plane.stall(WAREHOUSE) as reached:
        world.elapse(days=21)
        world.until(reached.is_set, "the touch")
        world.infer(ORDERS, ORDER)
        total_is("returning")
        succeeds(reset_draft(user).publish(), "the second reset")
        world.infer(ORDERS, ORDER)
        total_is("restored")
    quiet(world)
    equal(fields(user), ENTRIES, "the fields")


@case
def a_return_that_a_touch_undoes_as_a_pause_begins_is_not_taken_for_removed(world):
    user = in_a_hold(world, onIncompatibleSchemaChange="disableBinding")
    returning = "select 1 from flowrules.holds where field = 'total' and state = 'returning'"
    with world.parked(SOURCE), world.plane.stall(WAREHOUSE) as reached:
        world.elapse(days=21)
        world.until(reached.is_set, "the touch")
        world.infer(ORDERS, ORDER)
        world.until(lambda: bool(world.sql(returning)), "the return")
        world.operate("select flowrules.pause()")
    quiet(world)
    equal(fields(user).get("require", {}), {}, "set-up: what the touch left")
    succeeds(user.publish({WAREHOUSE: user.model(WAREHOUSE)}), "the publication")
    world.operate("select flowrules.resume()")
    world.sweep()
    equal(fields(user), ENTRIES, "the fields")


@case
def a_clean_removal_finishes_and_breaks_no_task(world):
    user = in_a_hold(world)
    data(world, {"id": 1})
    world.operate("select flowrules.set_mode('', 'off'), flowrules.set_grace('', '0')")
    world.sweep()
    waiting = world.sql("select value from flowrules.status() where item = 'waiting_holds'")
    equal(waiting, [(0,)], "the holds that wait")
    world.sql("select flowrules.detach()")
    world.sql("drop extension flowrules")
    history_names(user, "castToString")
    succeeds(debugging(user).publish(), "an edit afterwards")
    quiet(world)


@case
def status_tells_of_a_task_that_an_aborted_hold_fails(world):
    user = pipeline(world, onIncompatibleSchemaChange="abort")
    world.operate("select flowrules.accept_reset(%s)", WAREHOUSE)
    reset(world, user)
    data(world, {"id": 1})
    not_ok = "select item from flowrules.status() where not ok"
    equal(world.sql(not_ok), [], "what needs a person in the hold")
    world.operate("select flowrules.set_grace('', '0')")
    world.sweep()
    check(WAREHOUSE in world.errors(), "the task builds")
    equal(world.sql(not_ok), [("aborted_holds",)], "what needs a person once it is due")
