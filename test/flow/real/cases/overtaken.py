"""flowrules amends a spec while the agent builds it, and the commit overwrites that."""

from rig import case, check, equal, quiet, specs, succeeds
from scenes.orders import (
    EXCLUDE,
    ORDER,
    ORDERS,
    REFUNDS,
    WAREHOUSE,
    data,
    debugging,
    edit,
    fields,
    pipeline,
    reset,
    save_across,
    two_tables,
)
from scenes.parents import CUSTOMER, with_an_excluded_iban


def end_the_pause(world):
    """Unlike World's own methods, this does not wait for the agent."""
    world.operate("select flowrules.resume()")
    world.operate("select flowrules.sweep()")


def end_it_during_a_touch(world, collection, document):
    """A new field of the collection sets the touch off."""
    with world.plane.stall(WAREHOUSE) as reached:
        world.infer(collection, document | {"coupon": "z"})
        world.until(reached.is_set, "the touch")
        end_the_pause(world)
    quiet(world)


def exclude_ssn(world):
    world.operate("select flowrules.exclude_field(%s, %s, 'ssn')", WAREHOUSE, ORDERS)


def exclude_ssn_and_rebuild(world, user):
    """The rebuild commits while the Save is stalled, so the agent builds that Save again."""
    before = user.live(WAREHOUSE).last_build_id
    exclude_ssn(world)
    world.until(lambda: user.live(WAREHOUSE).last_build_id != before, "the rebuild")
    equal(fields(user)["exclude"], ["ssn"], "the exclusions after the rebuild")


def as_a_file(user):
    return user.draft({WAREHOUSE: debugging(user).model(WAREHOUSE)}, expect_pub_id=None)


@case
def a_save_that_lacks_an_exclusion_added_meanwhile_is_refused(world):
    user = pipeline(world, specs.reads(ORDERS))
    with world.parked(WAREHOUSE):
        outcome = save_across(world, debugging(user), lambda: exclude_ssn(world))
    equal(outcome.status, "publishFailed", "the save")
    equal(fields(user)["exclude"], ["ssn"], "the exclusions")


@case
def a_file_that_lacks_an_exclusion_added_meanwhile_is_refused(world):
    user = pipeline(world, specs.reads(ORDERS))
    with world.parked(WAREHOUSE):
        outcome = save_across(world, as_a_file(user), lambda: exclude_ssn(world))
    equal(outcome.status, "publishFailed", "the save")
    equal(fields(user)["exclude"], ["ssn"], "the exclusions")


@case
def after_the_rebuild_flow_refuses_that_save_itself(world):
    user = pipeline(world, specs.reads(ORDERS))
    outcome = save_across(world, debugging(user), lambda: exclude_ssn_and_rebuild(world, user))
    equal(outcome.status, "buildFailed", "the save")
    equal(fields(user)["exclude"], ["ssn"], "the exclusions")


@case
def after_the_rebuild_that_file_removes_the_exclusion_and_the_history_quotes_it(world):
    user = pipeline(world, specs.reads(ORDERS))
    outcome = save_across(world, as_a_file(user), lambda: exclude_ssn_and_rebuild(world, user))
    succeeds(outcome, "the file")
    equal(fields(user).get("exclude"), None, "the exclusions")
    detail = user.history(WAREHOUSE)[-1].detail
    check("ssn" in detail, f"the history says: {detail}")


@case
def a_reader_that_a_reset_backfills_keeps_what_a_sweep_has_just_put_back(world):
    user = two_tables(world, specs.reads(ORDERS, exclude=EXCLUDE), specs.reads(REFUNDS))
    world.operate("select flowrules.pause()")
    reset(world, user)
    data(world)
    with world.parked(WAREHOUSE):
        outcome = save_across(world, user.reset_draft(REFUNDS), lambda: end_the_pause(world))
    succeeds(outcome, "the second reset")
    quiet(world)
    equal(fields(user).get("exclude"), EXCLUDE, "the exclusions")


@case
def a_touch_loses_no_exclusion_of_a_disabled_binding(world):
    user = two_tables(world, specs.reads(ORDERS, exclude=EXCLUDE), specs.reads(REFUNDS))
    world.operate("select flowrules.pause()")
    reset(world, user)
    data(world)
    succeeds(edit(user, lambda model: model["bindings"][0].update(disable=True)), "the edit")
    quiet(world)
    end_it_during_a_touch(world, REFUNDS, ORDER)
    equal(fields(user).get("exclude"), EXCLUDE, "the exclusions")


@case
def a_touch_does_not_keep_a_parent_that_a_pause_let_in(world):
    user = with_an_excluded_iban(world, {"type": "object"})
    world.operate("select flowrules.pause()")
    reset(world, user)
    data(world, CUSTOMER)
    end_it_during_a_touch(world, ORDERS, CUSTOMER)
    running = world.plane.running(WAREHOUSE)[0].fields
    equal({f for f in running if "customer" in f}, {"customer/name"}, "the columns")


@case
def nor_does_a_file_that_is_published_before_the_rebuild(world):
    user = with_an_excluded_iban(world, {"type": "object"})
    file = user.model(WAREHOUSE)
    file["bindings"][0]["backfill"] = 1
    del file["bindings"][0]["resource"]["_meta"]
    world.operate("select flowrules.pause()")
    reset(world, user)
    data(world, CUSTOMER)
    with world.parked(WAREHOUSE):
        end_the_pause(world)
        succeeds(user.push({WAREHOUSE: file}), "the file")
    quiet(world)
    running = world.plane.running(WAREHOUSE)[0].fields
    equal({f for f in running if "customer" in f}, {"customer/name"}, "the columns")
