"""The agent, a client and the dashboard each drop entries without meaning to."""

from rig import case, check, equal, quiet, specs, succeeds
from scenes.orders import (
    ORDERS,
    REFUNDS,
    REQUIRE,
    SOURCE,
    WAREHOUSE,
    data,
    debugging,
    edit,
    held,
    history_names,
    in_a_hold,
    pipeline,
    reader,
    reset_draft,
    two_tables,
)
from scenes.promises import whole_again


def rename_table(model):
    model["bindings"][0]["resource"]["table"] = "renamed"


@case
def the_agent_replaces_meta_when_a_table_is_renamed(world):
    user = in_a_hold(world)
    succeeds(edit(user, rename_table), "the rename")
    meta = user.model(WAREHOUSE)["bindings"][0]["resource"]["_meta"]
    equal(meta, {"held": {"require": REQUIRE}, "path": ["renamed"]}, "the binding's _meta")
    data(world)
    whole_again(world, user)


def exclusions(user):
    return {b["source"]: b["fields"].get("exclude") for b in user.model(WAREHOUSE)["bindings"]}


@case
def what_the_agent_deletes_goes_back_though_the_draft_is_reordered_in_its_build(world):
    user = two_tables(world, reader(), specs.reads(REFUNDS, exclude=["note"]))
    before = exclusions(user)
    succeeds(user.reset_draft(ORDERS, REFUNDS, capture=SOURCE).publish(), "the reset")
    quiet(world)
    draft = debugging(user)
    with world.plane.stall(WAREHOUSE) as reached:
        job = draft.submit()
        world.until(reached.is_set, "the validation")
        model = draft.model(WAREHOUSE)
        draft.put(WAREHOUSE, model | {"bindings": model["bindings"][::-1]})
    succeeds(job.wait(), "the save")
    equal(exclusions(user), before, "the exclusions")
    data(world)
    whole_again(world, user)


def a_client_writes(world, resource):
    user = in_a_hold(world)
    succeeds(edit(user, lambda model: model["bindings"][0].update(resource=resource)), "the edit")
    equal(held(user), {"require": REQUIRE}, "what the binding carries")
    history_names(user, 'leave "held"')
    data(world)
    whole_again(world, user)


@case
def a_client_keeps_only_the_path_of_meta(world):
    a_client_writes(world, {"table": "orders", "_meta": {"path": ["orders"]}})


@case
def a_client_drops_meta(world):
    a_client_writes(world, {"table": "orders"})


@case
def a_binding_with_neither_its_path_nor_its_table_is_a_new_one(world):
    user = in_a_hold(world)
    resource = {"table": "renamed"}
    succeeds(edit(user, lambda model: model["bindings"][0].update(resource=resource)), "the edit")
    equal(held(user), None, "what the binding carries")
    history_names(user, 'The entry was "total"')


def press_next(draft, resource):
    """The dashboard takes `fields` from the draft and `resource` from its form."""
    model = draft.model(WAREHOUSE)
    model["bindings"][0]["resource"] = resource
    draft.user.sql(  # expect_pub_id stays
        "update draft_specs set spec = %s where draft_id = %s and catalog_name = %s",
        specs.compact(model),
        draft.id,
        WAREHOUSE,
    )


@case
def the_dashboard_mixes_prepared_fields_with_an_earlier_resource(world):
    user = pipeline(world)
    draft = reset_draft(user)
    draft.put(WAREHOUSE, user.model(WAREHOUSE))
    form = draft.model(WAREHOUSE)["bindings"][0]["resource"]
    with world.queued(draft, dry_run=True) as job:
        seen = draft.model(WAREHOUSE)
    succeeds(job.wait(), "the test")
    draft.put(WAREHOUSE, seen | {"shards": {"logLevel": "debug"}})
    press_next(draft, form)
    check('"total"' not in draft.texts()[WAREHOUSE], "set-up: the draft has the entry")
    succeeds(draft.publish(), "the save")
    data(world)
    whole_again(world, user)


@case
def the_dashboard_mixes_earlier_fields_with_a_prepared_resource(world):
    user = in_a_hold(world)
    draft = debugging(user)
    data(world)
    with world.queued(draft, dry_run=True) as job:
        form = draft.model(WAREHOUSE)["bindings"][0]["resource"]
    succeeds(job.wait(), "the test")
    press_next(draft, form)
    check('"total"' not in draft.texts()[WAREHOUSE], "set-up: the draft has the entry")
    succeeds(draft.publish(), "the save")
    quiet(world)
    whole_again(world, user)
