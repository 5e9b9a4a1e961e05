"""Resets of every origin get through, and what must be refused still is."""

from rig import case, check, equal, quiet, specs, succeeds
from rig.plane.sources import Table
from scenes.orders import (
    FOREIGN,
    IN_A_HOLD,
    NO_TOTAL,
    ORDER,
    ORDERS,
    REQUIRE,
    SOURCE,
    WAREHOUSE,
    change_the_key,
    data,
    edit,
    fields,
    foreign_reader,
    holds,
    in_a_hold,
    pipeline,
    reader,
    reset,
    reset_draft,
)
from scenes.promises import at_rest, whole_again


@case
def nested_and_oddly_named_fields_return(world):
    order = ORDER | {"ship": {"city": "x", "geo": {"lat": 1.5}, "phone": "1"}, "a/b": 1, "é~": "x"}
    require = {
        "_meta/uuid": {},
        "a~1b": {},
        "ship": {},
        "ship/city": {"DDL": "TEXT"},
        "ship/geo/lat": {},
        "é~0": {},
    }
    user = pipeline(world, specs.reads(ORDERS))
    data(world, order)
    task = "acme/nested"
    binding = specs.reads(ORDERS, recommended=3, require=require, exclude=["ship/phone"])
    succeeds(user.publish({task: specs.materialization(binding)}), "set-up")
    quiet(world)
    reset(world, user)
    data(world, order)
    whole_again(world, user, require=require, exclude=["ship/phone"], task=task)


@case
def the_model_returns_byte_for_byte(world):
    user = pipeline(world, specs.reads(ORDERS, require=REQUIRE))
    config = (
        '{"z":1.50,"DDL":"NUMERIC(38, 2) /* \\u00e9 \\"q\\" */",'
        '"castToString":true,"n":12345678901234567890123}'
    )
    text = user.live(WAREHOUSE).text.replace('{"castToString":true}', config)
    succeeds(
        user.publish({WAREHOUSE: text.replace('"require":{', '"require":{"note":{},')}), "set-up"
    )
    quiet(world)
    before = user.live(WAREHOUSE).text
    check(config in before, f"set-up: {before}")
    reset(world, user)
    data(world)
    equal(
        user.live(WAREHOUSE).text.replace('"backfill":1,', "").replace(',"backfill":1', ""),
        before,
        "the model",
    )
    equal(world.plane.running(WAREHOUSE)[0].config["total"], config, "the config that runs")
    at_rest(world)


@case
def a_new_typo_is_refused(world):
    user = pipeline(world)
    typo = user.model(WAREHOUSE)
    typo["bindings"][0]["fields"]["require"]["totl"] = {}
    result = user.publish({WAREHOUSE: typo})
    check(not result.ok and "totl" in str(result), f"without a reset: {result}")
    draft = reset_draft(user)
    draft.put(WAREHOUSE, typo)
    result = draft.publish()
    check(not result.ok and "totl" in str(result), f"with a reset: {result}")
    reset(world, user)
    result = edit(user, lambda m: m["bindings"][0]["fields"].update(require={"totl": {}}))
    check(not result.ok and "totl" in str(result), f"in a hold: {result}")
    data(world)
    whole_again(world, user)


@case
def nothing_is_relaxed_without_a_reset(world):
    user = pipeline(world)
    world.infer(ORDERS, NO_TOTAL)
    world.settle()
    check("total" in world.errors().get(WAREHOUSE, ""), f"errors: {world.errors()}")
    equal(fields(user)["require"], REQUIRE, "the requirements")


@case
def a_group_by_blocks_and_says_why(world):
    user = pipeline(world, specs.reads(ORDERS, groupBy=["note"], require=REQUIRE))
    draft = reset_draft(user)
    texts, result = draft.texts(), draft.publish()
    check(
        not result.ok and any(WAREHOUSE in e and "note" in e for e in result.errors),
        f"the reset: {result}",
    )
    equal(draft.texts(), texts, "the draft")
    holds(world, {}, "after a refusal")


@case
def a_controllers_reset_holds_the_entries(world):
    user = pipeline(world)
    generation = world.generation(ORDERS)
    change_the_key(world)
    quiet(world)
    check(world.generation(ORDERS) != generation, "the collection was not reset")
    holds(world, IN_A_HOLD, "after the reset")
    data(world, ORDER | {"line": 1})
    whole_again(world, user)


@case
def a_controllers_reset_loses_nothing_if_data_comes_before_the_reader_wakes(world):
    user = pipeline(world)
    with world.parked(WAREHOUSE):
        change_the_key(world)
        quiet(world)
        data(world, ORDER | {"line": 1})
    quiet(world)
    whole_again(world, user)


@case
def a_source_capture_follows_a_controllers_reset(world):
    user = pipeline(world, sourceCapture=SOURCE)
    world.plane.tables["refunds"] = Table()
    change_the_key(world)
    quiet(world)
    data(world, ORDER | {"line": 1})
    equal(len(world.plane.running(WAREHOUSE)), 2, "the bindings")
    whole_again(world, user)


@case
def the_reader_of_a_derived_collection_keeps_its_entries(world):
    user, derived, task = pipeline(world, specs.reads(ORDERS)), "acme/derived", "acme/mart"
    succeeds(
        user.publish({derived: specs.collection(derive=specs.derive(ORDERS))}),
        "set-up: the derivation",
    )
    data(world, collection=derived)
    succeeds(user.publish({task: specs.materialization(reader(derived))}), "set-up: its reader")
    quiet(world)
    succeeds(user.reset_draft(ORDERS, derived, capture=SOURCE).publish(), "the reset")
    quiet(world)
    data(world)
    data(world, collection=derived)
    whole_again(world, user, task=task, source=derived)


@case
def further_resets_in_a_hold_cost_one_backfill_each(world):
    user = in_a_hold(world)
    reset(world, user)
    data(world, NO_TOTAL)
    reset(world, user)
    data(world)
    whole_again(world, user, backfill=3)


@case
def a_second_reset_lifts_an_entry_that_is_returning(world):
    user = in_a_hold(world)
    with world.parked(WAREHOUSE):
        data(world)
        reset(world, user)
    quiet(world)
    data(world)
    whole_again(world, user, backfill=2)


@case
def a_schema_that_overtakes_the_reset_loses_nothing(world):
    user = pipeline(world)
    draft = reset_draft(user)
    with world.plane.stall(WAREHOUSE) as reached:
        job = draft.submit()
        world.until(reached.is_set, "the reset's validation")
        count = world.builds(WAREHOUSE)
        world.infer(ORDERS, ORDER | {"more": 1})
        world.until(lambda: world.builds(WAREHOUSE) > count, "the touch")
    if not job.wait().ok:  # as in stock Flow, the collection has a new last_pub_id
        equal(fields(user)["require"], REQUIRE, "the requirements after the failure")
        reset(world, user)
    data(world)
    whole_again(world, user)


@case
def the_preview_and_the_predictor_agree_with_the_agent(world):
    user = pipeline(world)
    preview = world.operate(
        "select field, outcome::text from flowrules.preview_reset(%s::text[])", [ORDERS]
    )
    equal(dict(preview), IN_A_HOLD, "the preview")
    predicted = world.sql(
        "select flowrules.fields(spec, true) from live_specs where catalog_name = %s", ORDERS
    )
    reset(world, user)
    equal(
        sorted(f for (f,) in predicted),
        sorted(p["field"] for p in user.live(ORDERS).built["projections"]),
        "the fields",
    )
    equal(world.sweep(), [], "what a sweep does")


@case
def another_tenants_reader_is_held_and_stays_unseen(world):
    user, stranger = pipeline(world), foreign_reader(world)
    draft = reset_draft(user)
    job = draft.submit()
    check(FOREIGN not in draft.texts(), "the draft shows another tenant's task")
    succeeds(job.wait(), "the reset")
    quiet(world)
    holds(world, IN_A_HOLD, "after the reset", FOREIGN)
    data(world)
    whole_again(world, stranger, task=FOREIGN)


@case
def a_draft_cannot_fetch_another_tenants_task(world):
    pipeline(world)
    stranger = foreign_reader(world)
    draft = stranger.reset_draft(ORDERS)
    with world.plane.stall(FOREIGN):
        job = draft.submit()
        check(WAREHOUSE not in draft.texts(), "the draft shows a task that its user may not edit")
    check(not job.wait().ok, "a reader reset the collection")
    equal(list(draft.texts()), [ORDERS], "the draft")
    holds(world, {}, "after the refusal")
