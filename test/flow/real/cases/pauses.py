"""A pause stops the edits of flowrules, and loses nothing."""

import contextlib

from rig import case, check, equal, quiet, specs, succeeds
from rig.plane.sources import Table
from scenes.orders import (
    ENTRIES,
    EXCLUDE,
    FOREIGN,
    NO_TOTAL,
    ORDER,
    ORDERS,
    RUNNING_CONFIG,
    WAREHOUSE,
    capture_tables,
    data,
    debugging,
    edit,
    fields,
    foreign_reader,
    held,
    holds,
    in_a_hold,
    past_the_grace_period,
    pipeline,
    reset,
    reset_draft,
    table,
)
from scenes.promises import a_day_passes, alerts, at_rest, whole_again
from scenes.renames import AMOUNT, RENAMED, a_silent_schema, with_total_renamed

SECOND = "acme/second"


def catch_up(world):
    """Returns the sweep's actions."""
    actions = world.sweep()
    quiet(world)
    return actions


def exposed(world):
    return world.sql(
        "select distinct catalog_name, field from flowrules.events where action = 'exposed'"
    )


def all_is_back(world, user, backfill=1):
    equal(user.model(ORDERS).get("projections"), RENAMED, "the projections")
    whole_again(world, user, backfill, require=AMOUNT, exclude=["total"])


def in_a_hold_with_a_rename(world):
    """There is an entry of each kind: a requirement, an exclusion and a rename."""
    user = with_total_renamed(world)
    reset(world, user)
    return user


@case
def it_begins_while_the_reset_is_built(world):
    user = with_total_renamed(world)
    with contextlib.ExitStack() as pause:
        with world.plane.stall(WAREHOUSE) as reached:
            job = reset_draft(user).submit()
            world.until(reached.is_set, "the validation")
            pause.enter_context(world.paused())
        succeeds(job.wait(), "the reset")
    catch_up(world)
    data(world)
    all_is_back(world, user)


@case
def it_spans_the_first_schema(world):
    user = in_a_hold_with_a_rename(world)
    with world.paused():
        a_silent_schema(world)
        equal(user.model(ORDERS).get("projections"), None, "set-up: what the agent leaves")
    catch_up(world)
    data(world, NO_TOTAL)
    data(world)
    all_is_back(world, user)


@case
def it_spans_the_rename_of_a_table(world):
    user = in_a_hold_with_a_rename(world)
    with world.paused():
        model = user.model(WAREHOUSE)
        model["bindings"][0]["resource"]["table"] = "renamed"
        succeeds(user.publish({WAREHOUSE: model}), "the rename")
        equal(held(user), None, "set-up: what the agent leaves")
    catch_up(world)
    data(world)
    all_is_back(world, user)


@case
def it_spans_the_move_of_a_binding_to_another_task(world):
    user = in_a_hold(world)
    with world.paused():
        data(world, {"id": 1})
        equal(fields(user).get("exclude", []), [], "set-up: the exclusions that the agent leaves")
        model = user.model(WAREHOUSE)
        second = specs.materialization(model["bindings"].pop())
        succeeds(user.publish({WAREHOUSE: model, SECOND: second}), "the move")
    catch_up(world)
    data(world)
    whole_again(world, user, task=SECOND)


@case
def it_spans_a_client_that_drops_held_and_renames_the_table(world):
    user = in_a_hold(world)
    resource = {"table": "renamed", "_meta": {"path": ["orders"]}}
    with world.paused():
        succeeds(
            edit(user, lambda model: model["bindings"][0].update(resource=resource)), "editing"
        )
    catch_up(world)
    data(world)
    whole_again(world, user)


@case
def it_spans_a_draft_that_changes_while_a_renamed_table_is_built(world):
    user = in_a_hold(world)
    model = user.model(WAREHOUSE)
    model["bindings"][0]["resource"]["table"] = "renamed"
    draft = user.draft({WAREHOUSE: model})
    with world.paused():
        with world.plane.stall(WAREHOUSE) as reached:
            job = draft.submit()
            world.until(reached.is_set, "the validation")
            model["bindings"][0]["resource"]["table"] = "renamed_again"
            draft.put(WAREHOUSE, model)
        succeeds(job.wait(), "the rename")
    catch_up(world)
    data(world)
    whole_again(world, user)


@case
def it_spans_a_second_reset(world):
    user = in_a_hold_with_a_rename(world)
    with world.paused():
        reset(world, user)
    catch_up(world)
    data(world)
    all_is_back(world, user, backfill=2)


@case
def it_spans_the_return(world):
    user = in_a_hold(world)
    with world.paused():
        data(world)
    catch_up(world)
    equal((fields(user), held(user)), (ENTRIES, None), "the fields, and what is carried")
    equal(world.plane.running(WAREHOUSE)[0].config, RUNNING_CONFIG, "the config that runs")
    check("tax_id" not in table(world), "the excluded field is a column")
    at_rest(world)


@case
def it_spans_the_loss_and_the_return_of_a_rename(world):
    user = in_a_hold_with_a_rename(world)
    with world.paused():
        a_silent_schema(world)
        data(world)
    for _ in range(2):  # the collection is built, and then its reader
        catch_up(world)
    running = world.plane.running(WAREHOUSE)[0].fields
    check("amount" in running and "total" not in running, f"the columns are {running}")
    equal(exposed(world), [(WAREHOUSE, "total")], "the columns that were exposed")
    equal(
        user.live(WAREHOUSE).backfill(), 2, "the backfill that fills `amount` and empties `total`"
    )
    at_rest(world)


@case
def it_begins_as_a_touch_undoes_a_return(world):
    user = in_a_hold(world)
    with contextlib.ExitStack() as pause:
        with world.plane.stall(WAREHOUSE) as reached:
            world.infer(ORDERS, {"id": 1})
            world.until(reached.is_set, "the touch")
            world.infer(ORDERS, ORDER)
            world.until(lambda: "require" in fields(user), "the return")
            pause.enter_context(world.paused())
        quiet(world)
        succeeds(debugging(user).publish(), "an edit in the pause")
    catch_up(world)
    equal((fields(user), held(user)), (ENTRIES, None), "the fields, and what is carried")
    equal(world.plane.running(WAREHOUSE)[0].config, RUNNING_CONFIG, "the config that runs")


@case
def it_begins_as_an_edit_overtakes_a_policy(world):
    user = past_the_grace_period(world, "abort")
    model = user.model(WAREHOUSE)
    model["bindings"][0]["resource"]["table"] = "renamed"
    with contextlib.ExitStack() as pause:
        with world.plane.stall(WAREHOUSE) as reached:
            job = user.draft({WAREHOUSE: model}).submit()
            world.until(reached.is_set, "the validation")
            swept = world.sql("select action from flowrules.sweep()")
            check(("aborted",) in swept, f"set-up: the sweep does {swept}")
            pause.enter_context(world.paused())
        succeeds(job.wait(), "the edit")
    world.sweep()
    equal((fields(user), held(user)), (ENTRIES, None), "the fields, and what is carried")
    holds(world, {"total": "aborted", "tax_id": "restored"}, "at the end")


def with_an_exposed_column(world):
    user = pipeline(world, specs.reads(ORDERS, exclude=EXCLUDE))
    with world.paused():
        reset(world, user)
        succeeds(debugging(user).publish(), "the edit")
        data(world)
    check("tax_id" in table(world), "set-up: the field is no column")
    check("exposed" in catch_up(world), "the sweep does not name the task")
    equal(fields(user).get("exclude"), EXCLUDE, "the exclusions")
    check("tax_id" not in world.plane.running(WAREHOUSE)[0].fields, "the excluded field runs")
    at_rest(world, "exposed_columns")
    check(WAREHOUSE in alerts(world)["exposed_columns"], f"status() says {alerts(world)}")
    return user


@case
def status_tells_of_a_column_that_it_let_in_for_a_day(world):
    with_an_exposed_column(world)
    a_day_passes(world)
    at_rest(world)


@case
def or_until_the_table_is_backfilled(world):
    user = with_an_exposed_column(world)
    succeeds(edit(user, lambda model: model["bindings"][0].update(backfill=2)), "the backfill")
    at_rest(world)


@case
def it_also_tells_of_a_column_that_has_left_the_build_again(world):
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
        world.sweep()
        check(FOREIGN in alerts(world).get("exposed_columns", ""), f"status() says {alerts(world)}")
    equal(exposed(world), [(FOREIGN, "tax_id")], "the columns that were exposed")
    at_rest(world)  # the reset has backfilled the table


@case
def it_spans_a_change_of_the_bindings_source(world):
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
def resuming_waits_for_no_backup_and_blocks_no_tenant(world):
    user, backup, operator = in_a_hold(world), world.apart(), world.apart()
    world.sql("select flowrules.pause()")
    data(world, {"id": 1})
    [(tables,)] = world.sql(
        """select string_agg(format('%I.%I', schemaname, tablename), ', ') from pg_tables
           where schemaname in ('public', 'internal', 'flowrules')"""
    )
    with backup.db.transaction(), operator.db.transaction():
        backup.sql(f"lock {tables} in access share mode")  # as pg_dump does
        operator.sql("select flowrules.resume()")
        other = specs.materialization(specs.reads("other/orders"))
        models = {"other/orders": specs.collection(), FOREIGN: other}
        succeeds(world.tenant("other").publish(models), "another tenant's publication")
    catch_up(world)
    data(world)
    whole_again(world, user)
