"""A draft changes while the agent builds it."""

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
    save_across,
)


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


@case
def an_exclusion_that_is_released_during_a_changed_save_is_not_dropped_from_it(world):
    user = in_a_hold(world)
    draft = debugging(user)
    model = draft.model(WAREHOUSE)
    model["bindings"][0]["backfill"] = 7

    def meanwhile():
        world.operate("select flowrules.release(%s, 'tax_id')", WAREHOUSE)
        draft.put(WAREHOUSE, model)

    outcome = save_across(world, draft, meanwhile)
    equal(outcome.status, "publishFailed", "the save")
    check("tax_id" in str(outcome), f"the refusal does not name the field: {outcome}")


@case
def a_task_that_joins_a_reset_late_loses_no_exclusion(world):
    user = pipeline(world, specs.reads(ORDERS, exclude=EXCLUDE, require=REQUIRE))
    draft, model = reset_draft(user), user.model(WAREHOUSE)
    del model["bindings"][0]["fields"]["exclude"]
    outcome = save_across(world, draft, lambda: draft.put(WAREHOUSE, model))
    equal(outcome.status, "publishFailed", "the save")
    equal(fields(user)["exclude"], EXCLUDE, "the exclusions")


@case
def a_pause_keeps_an_exclusion_that_leaves_the_draft_unsaved(world):
    user = in_a_hold(world)
    with world.paused():
        draft = debugging(user)
        model = draft.model(WAREHOUSE)
        del model["bindings"][0]["fields"]["exclude"]
        succeeds(save_across(world, draft, lambda: draft.put(WAREHOUSE, model)), "the save")
    world.sweep()
    equal(fields(user)["exclude"], EXCLUDE, "the exclusions")


@case
def a_task_that_is_made_again_within_a_pause_is_owed_nothing(world):
    user = pipeline(world, specs.reads(ORDERS, exclude=EXCLUDE))
    with world.paused():
        reset(world, user)
        succeeds(user.publish({WAREHOUSE: None}), "the deletion")
        model = specs.materialization(specs.reads(ORDERS))
        succeeds(user.push({WAREHOUSE: model}), "the new task")
    world.sweep()
    check("exclude" not in fields(user), f"the binding has {fields(user)}")
    quoted = world.sql("select field from flowrules.events where action = 'superseded'")
    equal([row.field for row in quoted], EXCLUDE, "the entries that events quote")
