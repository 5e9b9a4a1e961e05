"""A binding carries its held requirement, which goes wherever the binding goes."""

import json

from rig import case, check, equal, quiet, specs, succeeds
from scenes.orders import (
    ENTRIES,
    EXCLUDE,
    FOREIGN,
    NO_TOTAL,
    ORDERS,
    REQUIRE,
    WAREHOUSE,
    data,
    edit,
    fields,
    held,
    history_names,
    in_a_hold,
    pipeline,
    reset,
)
from scenes.promises import at_rest, whole_again

SECOND = "acme/second"


def into(name, **entries):
    return specs.reads(ORDERS, **entries) | {"resource": {"table": name}}


def requirements_by_table(user):
    bindings = user.model(WAREHOUSE)["bindings"]
    return {b["resource"]["table"]: b["fields"].get("require") for b in bindings}


def two_bindings_in_a_hold(world, *bindings):
    user = pipeline(world, bindings[0])
    succeeds(user.publish({WAREHOUSE: specs.materialization(*bindings)}), "set-up")
    quiet(world)
    reset(world, user)
    return user


@case
def the_model_shows_the_requirement_and_no_build_has_held(world):
    user = pipeline(world)
    [before] = user.model(WAREHOUSE)["bindings"]
    reset(world, user)
    data(world, NO_TOTAL)
    equal(held(user), {"require": REQUIRE}, "what the binding carries")
    data(world)
    equal(user.model(WAREHOUSE)["bindings"], [before | {"backfill": 1}], "the binding")
    seen = [commit.built for commit in world.commits(WAREHOUSE)]
    seen += [binding.resource for call in world.plane.calls for binding in call.bindings]
    check('"held"' not in json.dumps(seen), "a build or a connector has seen `held`")
    whole_again(world, user)


@case
def it_moves_to_another_task(world):
    user = pipeline(world, specs.reads(ORDERS, require=REQUIRE))
    reset(world, user)
    [binding] = user.model(WAREHOUSE)["bindings"]
    succeeds(user.publish({WAREHOUSE: None}), "the deletion")
    succeeds(user.publish({SECOND: specs.materialization(binding)}), "the new task")
    data(world)
    whole_again(world, user, exclude=[], task=SECOND)


@case
def it_moves_with_a_binding_that_was_disabled_first(world):
    user = in_a_hold(world)
    succeeds(edit(user, lambda model: model["bindings"][0].update(disable=True)), "disabling")
    binding = user.model(WAREHOUSE)["bindings"][0] | {"disable": False}
    succeeds(user.publish({SECOND: specs.materialization(binding)}), "the new task")
    data(world)
    whole_again(world, user, task=SECOND)


@case
def two_bindings_swap_their_tables(world):
    user = two_bindings_in_a_hold(world, into("a", require=REQUIRE), into("b", exclude=EXCLUDE))
    model = user.model(WAREHOUSE)
    for binding, name in zip(model["bindings"], "ba", strict=True):
        binding["resource"]["table"] = name
    succeeds(user.publish({WAREHOUSE: model}), "the swap")
    data(world)
    equal(requirements_by_table(user), {"a": None, "b": REQUIRE}, "the requirements")
    has_tax_id = {b.path[0]: "tax_id" in b.fields for b in world.plane.running(WAREHOUSE)}
    equal(has_tax_id, {"a": False, "b": True}, "which table gets tax_id")
    at_rest(world)


@case
def deleting_it_from_one_binding_removes_it_there(world):
    user = two_bindings_in_a_hold(world, into("a", require=REQUIRE), into("b", require=REQUIRE))
    model = user.model(WAREHOUSE)
    del model["bindings"][0]["resource"]["_meta"]["held"]["require"]["total"]
    succeeds(user.publish({WAREHOUSE: model}), "the removal")
    history_names(user, specs.compact(REQUIRE["total"]))
    equal(held(user), None, "what is left of `held`")
    data(world)
    equal(requirements_by_table(user), {"a": None, "b": REQUIRE}, "the requirements")
    at_rest(world)


@case
def its_settings_can_be_edited_where_it_is(world):
    user, require = in_a_hold(world), {"total": {"DDL": "text"}}
    model = user.model(WAREHOUSE)
    model["bindings"][0]["resource"]["_meta"]["held"]["require"] = require
    succeeds(user.publish({WAREHOUSE: model}), "the edit")
    data(world)
    equal(world.plane.running(WAREHOUSE)[0].config, {"total": '{"DDL":"text"}'}, "what runs")
    at_rest(world)


def carrying(entries):
    binding = specs.reads(ORDERS)
    binding["resource"]["_meta"] = {"held": entries}
    return binding


@case
def held_relaxes_nothing_else(world):
    user = in_a_hold(world)
    live = user.live(WAREHOUSE)
    for entries, words in [
        ({"excludes": EXCLUDE}, "22023"),
        ({"require": ["total"]}, "22023"),
        ({"require": {"totl": {}}}, "totl"),
        ({"exclude": ["tax"]}, "tax"),
    ]:
        result = user.push({WAREHOUSE: specs.materialization(carrying(entries))})
        check(not result.ok and words in str(result), f"with {entries}: {result}")
    equal(user.live(WAREHOUSE), live, "the live task")


@case
def a_nul_in_held_settings_is_refused(world):
    """In a live spec it would fail every query that looks into that, for any tenant."""
    user = in_a_hold(world)
    world.sql("insert into alert_data_processing values (%s, '2 hours')", WAREHOUSE)
    require = {"total": {"DDL": "\0"}}
    for binding in specs.reads(ORDERS, require=require), carrying({"require": require}):
        result = user.push({WAREHOUSE: specs.materialization(binding)})
        check(not result.ok and "\\u0000" in str(result), f"with {binding}: {result}")
    data(world)
    world.sql("select internal.evaluate_alert_events()")
    whole_again(world, user)


@case
def a_disabled_binding_may_have_a_file_name_for_its_resource(world):
    """flowctl sends that when it has moved a large resource to a file of its own."""
    user = in_a_hold(world)
    succeeds(edit(user, lambda model: model["bindings"][0].update(disable=True)), "disabling")
    file = user.model(WAREHOUSE)
    file["bindings"][0]["resource"] = "warehouse.resource.0.config.yaml"
    succeeds(user.push({WAREHOUSE: file}), "the file")
    equal(fields(user), ENTRIES, "the entries")
    at_rest(world)


@case
def a_stranger_learns_nothing_from_where_an_entry_goes(world):
    pipeline(world)
    stranger = world.tenant("other")
    for disable in True, False:
        binding = carrying({"require": {"tax_id": {}, "salary": {}}}) | {"disable": disable}
        draft = stranger.draft({FOREIGN: specs.materialization(binding)})
        with world.queued(draft, dry_run=True) as job:
            [seen] = draft.model(FOREIGN)["bindings"]
        errors = str(job.wait())
        required = seen["fields"].get("require", {})
        equal("tax_id" in required, "salary" in required, "whether a real field is required")
        equal("tax_id" in errors, "salary" in errors, "whether an error names a real field")


@case
def entries_that_would_take_too_much_room_are_refused(world):
    user = pipeline(world, specs.reads(ORDERS))
    before, model = user.model(WAREHOUSE), user.model(WAREHOUSE)
    resource = model["bindings"][0]["resource"]
    resource["note"] = "x" * 200_000
    resource["_meta"]["held"] = {"require": {f"f{n}": {} for n in range(200)}}
    outcome = user.publish({WAREHOUSE: model})
    check(outcome.status == "refused" and "54000" in str(outcome), f"the save: {outcome}")
    equal(user.model(WAREHOUSE), before, "the model")
