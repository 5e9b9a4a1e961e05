"""exclude_field() blocks a column before any document has it."""

import contextlib

import psycopg

from rig import case, check, equal, quiet, specs, stock_case, succeeds
from rig.errors import Failure
from scenes.orders import (
    EXCLUDE,
    ORDER,
    ORDERS,
    WAREHOUSE,
    data,
    debugging,
    edit,
    fields,
    history_names,
    holds,
    pipeline,
    reset,
    table,
)
from scenes.promises import whole_again

EXCLUDE_FIELD = "select flowrules.exclude_field(%s, %s, %s)"
WITH_SSN = ORDER | {"ssn": "x"}


def ssn_never_arrives(world, user):
    holds(world, {"ssn": "kept"}, "before any document has it")
    data(world, ORDER | {"more": 1})
    succeeds(debugging(user).publish(), "an edit")
    data(world, WITH_SSN)
    check("ssn" not in table(world), f"the table has {table(world)}")
    whole_again(world, user, backfill=0, exclude=["ssn"], require={})


@case
def an_operator_excludes_a_field_that_flow_would_refuse(world):
    user = pipeline(world, specs.reads(ORDERS))
    result = edit(user, lambda model: model["bindings"][0]["fields"].update(exclude=["ssn"]))
    check(not result.ok and "ssn" in str(result), f"set-up: excluding it by hand: {result}")
    world.sql(EXCLUDE_FIELD, WAREHOUSE, ORDERS, "ssn")
    ssn_never_arrives(world, user)


@case
def so_does_a_tenant(world):
    world.operate("create extension flowrules_api")
    user = pipeline(world, specs.reads(ORDERS))
    user.sql("select flowrules_exclude_field(%s, %s, 'ssn')", WAREHOUSE, ORDERS)
    history_names(user, "acme@example.test")
    ssn_never_arrives(world, user)


@case
def a_touch_in_flight_does_not_undo_it(world):
    user = pipeline(world, specs.reads(ORDERS))
    with world.plane.stall(WAREHOUSE) as reached:
        world.infer(ORDERS, ORDER | {"other": 1})
        world.until(reached.is_set, "the touch")
        world.sql(EXCLUDE_FIELD, WAREHOUSE, ORDERS, "ssn")
    quiet(world)
    ssn_never_arrives(world, user)


@stock_case
def an_exclusion_that_a_stock_host_lost_is_put_back_before_it_leaks(world):
    user = pipeline(world, specs.reads(ORDERS, exclude=EXCLUDE))
    reset(world, user)
    equal(fields(user).get("exclude"), None, "set-up: the exclusions")
    world.install()
    world.sql(EXCLUDE_FIELD, WAREHOUSE, ORDERS, "tax_id")
    data(world)
    whole_again(world, user, require={})


@case
def it_refuses_what_is_already_in_the_table(world):
    user = pipeline(world, specs.reads(ORDERS))
    data(world, ORDER | {"extra": {}})
    succeeds(
        edit(user, lambda model: model["bindings"][0]["fields"].update(require={"extra": {}})),
        "set-up: a column of JSON",
    )
    live = user.live(WAREHOUSE)
    for field in "tax_id", "extra/ssn":
        with contextlib.suppress(psycopg.errors.ObjectNotInPrerequisiteState):
            world.sql(EXCLUDE_FIELD, WAREHOUSE, ORDERS, field)
            raise Failure(f"{field} was accepted")
    equal(user.live(WAREHOUSE), live, "the live task")
