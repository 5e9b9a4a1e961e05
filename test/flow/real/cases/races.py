"""A draft or a live spec changes while the agent builds it."""

from rig import case, check, equal, quiet, specs, succeeds
from scenes.orders import (
    EXCLUDE,
    ORDERS,
    REQUIRE,
    WAREHOUSE,
    debugging,
    edit,
    fields,
    held,
    in_a_hold,
    pipeline,
    reset,
    reset_draft,
)


def save_across(world, draft, meanwhile):
    """Saves the draft, and calls a function while the agent validates it."""
    with world.plane.stall(WAREHOUSE) as reached:
        job = draft.submit()
        world.until(reached.is_set, "the validation")
        meanwhile()
    return job.wait()


def a_twin_is_withdrawn(world, user, twin):
    model = user.model(WAREHOUSE)
    draft = user.draft({WAREHOUSE: model | {"bindings": [*model["bindings"], twin]}})
    outcome = save_across(world, draft, lambda: draft.put(WAREHOUSE, model))
    equal(outcome.status, "publishFailed", "the save")
    equal(user.model(WAREHOUSE), model, "the model")


def pasted(user):
    """A copy of the live binding, path and all, with another table."""
    twin = user.model(WAREHOUSE)["bindings"][0]
    twin["resource"]["table"] = "twin"
    return twin


@case
def a_new_binding_that_leaves_the_draft_is_not_published_without_its_held(world):
    user = in_a_hold(world)
    twin = specs.reads(ORDERS) | {"resource": {"table": "twin", "_meta": {"held": held(user)}}}
    a_twin_is_withdrawn(world, user, twin)


@case
def a_pasted_binding_that_leaves_the_draft_is_not_published_without_its_held(world):
    user = pipeline(world, specs.reads(ORDERS, require=REQUIRE))
    reset(world, user)
    a_twin_is_withdrawn(world, user, pasted(user))


@case
def a_pasted_binding_that_leaves_the_draft_is_not_published_without_its_exclusion(world):
    user = pipeline(world, specs.reads(ORDERS, exclude=EXCLUDE))
    reset(world, user)
    a_twin_is_withdrawn(world, user, pasted(user))


@case
def a_tested_reset_is_saved_after_a_colleague_has_removed_the_requirement(world):
    user = pipeline(world, specs.reads(ORDERS, require=REQUIRE))
    draft = reset_draft(user)
    succeeds(draft.dry_run(), "the test")
    succeeds(edit(user, lambda model: model["bindings"][0]["fields"].pop("require")), "the edit")
    quiet(world)
    succeeds(draft.publish(), "the save")
    equal(held(user), None, "what the binding carries")


@case
def an_exclusion_that_was_only_tested_is_not_published(world):
    user = pipeline(world, specs.reads(ORDERS))
    draft = reset_draft(user)
    model = user.model(WAREHOUSE)
    model["bindings"][0]["fields"]["exclude"] = EXCLUDE
    draft.put(WAREHOUSE, model)
    succeeds(draft.dry_run(), "the test")
    user.sql(
        "delete from draft_specs where draft_id = %s and catalog_name = %s", draft.id, WAREHOUSE
    )
    succeeds(draft.publish(), "the save")
    check("exclude" not in fields(user), f"the binding has {fields(user)}")


@case
def a_save_that_lacks_an_exclusion_added_meanwhile_is_refused(world):
    user = pipeline(world, specs.reads(ORDERS))
    statement = "select flowrules.exclude_field(%s, %s, 'ssn')"
    outcome = save_across(
        world, debugging(user), lambda: world.operate(statement, WAREHOUSE, ORDERS)
    )
    equal(outcome.status, "publishFailed", "the save")
    equal(fields(user)["exclude"], ["ssn"], "the exclusions")


@case
def an_exclusion_that_leaves_the_draft_unsaved_is_not_lost(world):
    user = in_a_hold(world)
    draft = debugging(user)
    model = draft.model(WAREHOUSE)
    del model["bindings"][0]["fields"]["exclude"]
    outcome = save_across(world, draft, lambda: draft.put(WAREHOUSE, model))
    equal(outcome.status, "publishFailed", "the save")
    equal(fields(user)["exclude"], EXCLUDE, "the exclusions")


@case
def a_pasted_binding_that_was_only_tested_leaves_nothing_to_its_original(world):
    user = pipeline(world, specs.reads(ORDERS))
    model, twin = user.model(WAREHOUSE), pasted(user)
    twin["fields"]["exclude"] = EXCLUDE
    draft = reset_draft(user)
    draft.put(WAREHOUSE, model | {"bindings": [*model["bindings"], twin]})
    succeeds(draft.dry_run(), "the test")
    draft.put(WAREHOUSE, model)
    succeeds(draft.publish(), "the save")
    check("exclude" not in fields(user), f"the binding has {fields(user)}")
