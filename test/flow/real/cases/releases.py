"""What release() does with a hold of each kind."""

from rig import case, check, equal, quiet, specs, succeeds
from scenes.orders import (
    EXCLUDE,
    ORDERS,
    REFUNDS,
    REQUIRE,
    SOURCE,
    WAREHOUSE,
    data,
    edit,
    fields,
    held,
    history_names,
    holds,
    in_a_hold,
    past_the_grace_period,
    pipeline,
    reset,
    table,
    two_tables,
)
from scenes.promises import at_rest, every_build, whole_again
from scenes.renames import RENAMED
from scenes.tenants import run_advice


def release(world, *arguments):
    """Returns how many holds that closed."""
    places = ", ".join(["%s"] * len(arguments))
    [(count,)] = world.sql(f"select flowrules.release({places})", *arguments)
    world.settle()
    return count


@case
def a_held_requirement_leaves_the_spec_and_is_quoted(world):
    user = in_a_hold(world)
    equal(release(world, WAREHOUSE, "total"), 1, "the holds released")
    history_names(user, specs.compact(REQUIRE)[1:-1])
    equal(held(user), None, "what the binding carries")
    data(world)
    equal(fields(user), {"exclude": EXCLUDE, "recommended": True}, "the fields")
    every_build(world, require={})
    at_rest(world)


@case
def releasing_an_aborted_requirement_mends_its_task(world):
    user = past_the_grace_period(world, "abort")
    world.sweep()
    check(WAREHOUSE in world.errors(), "set-up: the task builds")
    equal(release(world, WAREHOUSE), 1, "the holds released")
    equal(fields(user), {"exclude": EXCLUDE, "recommended": True}, "the fields")
    at_rest(world)


@case
def a_returning_requirement_stays_in_the_spec(world):
    user = in_a_hold(world)
    with world.parked(WAREHOUSE):
        data(world)
        holds(world, {"total": "returning", "tax_id": "returning"}, "before the build")
        equal(release(world, WAREHOUSE, "total"), 1, "the holds released")
    quiet(world)
    holds(world, {"total": "released", "tax_id": "restored"}, "at the end")
    whole_again(world, user)


@case
def releasing_a_whole_task_ships_no_excluded_column(world):
    user = in_a_hold(world)
    equal(release(world, WAREHOUSE), 1, "the holds released")
    data(world, {"id": 1})
    data(world)
    check("tax_id" not in table(world), f"the table has {table(world)}")
    equal(fields(user), {"exclude": EXCLUDE, "recommended": True}, "the fields")
    at_rest(world)


@case
def an_exclusion_goes_if_its_field_is_named(world):
    user = in_a_hold(world)
    equal(release(world, WAREHOUSE, "tax_id"), 1, "the holds released")
    data(world)
    check("tax_id" in table(world), f"the table has {table(world)}")
    whole_again(world, user, exclude=[])


@case
def so_does_a_rename(world):
    user = pipeline(world, specs.reads(ORDERS))
    succeeds(edit(user, lambda model: model.update(projections=RENAMED), ORDERS), "set-up")
    quiet(world)
    reset(world, user)
    equal(release(world, ORDERS), 0, "the holds released with no field named")
    equal(user.model(ORDERS).get("projections"), RENAMED, "the projections")
    equal(release(world, ORDERS, "amount"), 1, "the holds released")
    data(world)
    equal(user.model(ORDERS).get("projections"), None, "the projections at the end")
    at_rest(world)


@case
def the_command_in_the_history_leaves_other_tables_alone(world):
    world.operate("create extension flowrules_api")
    user = two_tables(world)
    succeeds(user.reset_draft(ORDERS, REFUNDS, capture=SOURCE).publish(), "the reset")
    quiet(world)
    lines = user.history(WAREHOUSE)[-1].detail.splitlines()
    [advice] = [line for line in lines if REFUNDS in line and "flowrules_release" in line]
    equal(run_advice(user, advice), [(1,)], "the holds released")
    equal([held(user, binding=n) for n in (0, 1)], [{"require": REQUIRE}, None], "what is carried")
    data(world)
    whole_again(world, user)


@case
def the_holds_of_a_model_that_cannot_be_read_just_close(world):
    user = in_a_hold(world)
    with world.parked(WAREHOUSE):
        with world.db.transaction():
            world.sql("set local session_replication_role = replica")
            world.sql(
                """update live_specs set spec = '{"bindings": 1}' where catalog_name = %s""",
                WAREHOUSE,
            )
        equal(release(world, WAREHOUSE, "total"), 1, "the holds released")
        equal(user.model(WAREHOUSE), {"bindings": 1}, "the model")
        holds(world, {"total": "released", "tax_id": "kept"}, "at the end")
