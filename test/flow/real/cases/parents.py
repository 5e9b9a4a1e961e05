"""An excluded child does not reach the table inside its parent."""

from rig import case, check, equal, quiet, specs, succeeds
from scenes.orders import ORDERS, WAREHOUSE, data, debugging, edit, held, reset, reset_draft
from scenes.parents import CUSTOMER, with_an_excluded_iban
from scenes.promises import whole_again
from scenes.selections import committed


def with_a_hidden_iban(world, declared=None):
    """The same after a reset."""
    user = with_an_excluded_iban(world, declared)
    reset(world, user)
    return user


def only_the_sibling_was_ever_a_column(world, user):
    selected = world.plane.ever_selected(WAREHOUSE)
    selected.update(*(build.fields for build, _ in committed(world, WAREHOUSE)))
    equal({f for f in selected if "customer" in f}, {"customer/name"}, "what was ever selected")
    check("customer/name" in world.plane.running(WAREHOUSE)[0].fields, "the sibling does not run")
    whole_again(world, user, require={}, exclude=["customer/iban"])


@case
def a_declared_parent_is_excluded_while_it_has_no_children(world):
    user = with_a_hidden_iban(world, {"type": "object"})
    equal(held(user), {"parents": ["customer"]}, "what the binding carries after the reset")
    data(world, {"id": 1, "customer": {}})
    data(world, {"id": 1, "customer": {"name": "y"}})
    equal(held(user), None, "what it carries once the parent has a child")
    data(world, CUSTOMER)
    only_the_sibling_was_ever_a_column(world, user)


@case
def so_is_one_whose_children_inference_does_not_name(world):
    """Past its limit of complexity, inference folds fields into additionalProperties."""
    user = with_a_hidden_iban(world)
    schema = specs.schema_of([{"id": 1, "_meta": {"uuid": "", "op": "c"}}])
    schema["properties"]["customer"] = {
        "type": "object",
        "additionalProperties": {"type": "string"},
    }
    world.infer_schema(ORDERS, schema)
    quiet(world)
    data(world, CUSTOMER)
    only_the_sibling_was_ever_a_column(world, user)


@case
def an_old_copy_that_enables_the_binding_does_not_leave_the_parent_excluded(world):
    user = with_a_hidden_iban(world, {})
    old_copy = user.model(WAREHOUSE)
    succeeds(edit(user, lambda model: model["bindings"][0].update(disable=True)), "the stop")
    data(world, CUSTOMER)
    succeeds(user.publish({WAREHOUSE: old_copy}), "the old copy")
    quiet(world)
    only_the_sibling_was_ever_a_column(world, user)


@case
def a_save_that_brings_the_child_back_frees_its_parent(world):
    user = with_a_hidden_iban(world, {})
    with world.parked(ORDERS):
        world.infer(ORDERS, CUSTOMER)
        draft = debugging(user)
        draft.put(ORDERS, user.model(ORDERS))
        succeeds(draft.dry_run(), "the test")
        succeeds(draft.publish(), "the save")
    quiet(world)
    only_the_sibling_was_ever_a_column(world, user)


@case
def one_that_a_pause_let_in_stops_being_a_column(world):
    user = with_an_excluded_iban(world, {"type": "object"})
    with world.paused():
        reset(world, user)
        data(world, CUSTOMER)
    check("customer" in world.plane.running(WAREHOUSE)[0].fields, "set-up: it is no column")
    world.sweep()
    quiet(world)
    running = world.plane.running(WAREHOUSE)[0].fields
    equal({f for f in running if "customer" in f}, {"customer/name"}, "the columns")
    equal(held(user), None, "what the binding carries")


@case
def a_parent_that_its_user_excludes_after_a_test_stays_excluded(world):
    user = with_an_excluded_iban(world, {})
    draft, model = reset_draft(user), user.model(WAREHOUSE)
    draft.put(WAREHOUSE, model)
    succeeds(draft.dry_run(), "the test")
    model["bindings"][0]["fields"] = {"recommended": 1, "exclude": ["customer/iban", "customer"]}
    draft.put(WAREHOUSE, model)
    succeeds(draft.publish(), "the save")
    data(world, CUSTOMER)
    check("customer" not in world.plane.running(WAREHOUSE)[0].fields, "the parent is a column")
