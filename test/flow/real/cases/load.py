"""What flowrules costs under the agent's own concurrency.

Each case prints its figures, and asserts what a stock host achieves. Run it with and without
--stock, and compare.
"""

import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from rig import case, check, equal, quiet, show, specs, succeeds
from rig.plane.sources import Table
from scenes.meter import Meter, backing_off, gist, wait_out_backoffs
from scenes.orders import (
    ENTRIES,
    EXCLUDE,
    ORDER,
    ORDERS,
    REQUIRE,
    SOURCE,
    WAREHOUSE,
    capture_tables,
    neighbour,
    pipeline,
    reset_draft,
)

VALIDATION = 0.3  # seconds that the warehouse takes to answer; a real one takes longer


def prepare_for_load(world):
    world.patience = 150
    world.sql("drop schema rig cascade")  # the record of commits would be in every figure


def open_editor(user, number):
    """A copy of the live model, with expect_pub_id, and one change."""
    live = user.live(WAREHOUSE)
    model = live.model
    specs.config(model)["edit"] = number
    return user.draft({WAREHOUSE: model}, live.last_pub_id)


def reset_capture(world, count):
    """A capture of so many tables, all read by WAREHOUSE, just after a reset of them all."""
    prepare_for_load(world)
    user = world.tenant()
    names = capture_tables(world, user, {f"t{number:03}": Table() for number in range(count)})
    world.settle()
    with world.parked(SOURCE):
        for name in names:
            world.infer(name, ORDER)
        world.settle()
    wait_out_backoffs(world)
    require = {} if world.stock else REQUIRE  # a stock host would refuse the reset
    bindings = [specs.reads(name, require=require, exclude=EXCLUDE) for name in names]
    succeeds(user.publish({WAREHOUSE: specs.materialization(*bindings)}), "set-up: the reader")
    world.settle()
    world.plane.hooks.append(lambda call: time.sleep(VALIDATION if call.task == WAREHOUSE else 0))

    draft, meter = user.reset_draft(*names, capture=SOURCE), Meter(world)
    succeeds(draft.publish(), "the reset")
    quiet(world)
    show("the reset", meter.figures())
    return user, names


def trickle(world, names, seconds):
    start = time.monotonic()
    for number, name in enumerate(names):
        time.sleep(max(0, start + seconds * number / len(names) - time.monotonic()))
        world.infer(name, ORDER)


def catch_up(world, late):
    """Shows what is still to do now that all is quiet, and lets the back-offs pass."""
    asleep, errors = backing_off(world), Counter(map(gist, world.errors().values()))
    show(
        "at rest",
        {
            "backing off": len(asleep),
            "longest s": max(asleep.values(), default=0),
            "late": late,
            "errors": dict(errors),
            "all in place after s": wait_out_backoffs(world),
        },
    )
    equal(world.errors(), {}, "controller errors in the end")


def late_tables(world):
    return sum("total" not in binding.fields for binding in world.plane.running(WAREHOUSE))


def nothing_is_lost(world, user):
    equal(late_tables(world), 0, "tables without their columns in the end")
    if not world.stock:
        check(
            "tax_id" not in world.plane.ever_selected(WAREHOUSE),
            "an excluded column was materialized",
        )
        for binding in user.model(WAREHOUSE)["bindings"]:
            equal(
                (binding["fields"], binding.get("backfill")),
                (ENTRIES, 1),
                f"the entries and the counter of {binding['source']}",
            )


def no_collection_gave_up(figures):
    gave_up = figures["commits"].get("collection:optimisticLockingFailureLimit", 0)
    equal(gave_up, 0, "schema updates that gave up")


def returns_cost_what_stock_pays(world, count, seconds, **agent):
    user, names = reset_capture(world, count)
    if agent:
        world.restart_agent(**agent)
    meter = Meter(world)
    trickle(world, names, seconds)
    world.settle()
    figures, late = meter.figures(), late_tables(world)
    show("the returns", figures)
    catch_up(world, late)
    nothing_is_lost(world, user)
    equal(late, 0, "tables whose columns wait for a back-off")
    no_collection_gave_up(figures)
    if not world.stock:
        equal(figures["history rows"], 0, "the rows that the returns added to the task's history")


@case
def returns_of_30_tables_cost_what_stock_pays(world):
    returns_cost_what_stock_pays(world, 30, seconds=2)


@case
def returns_of_300_tables_cost_what_stock_pays(world):
    returns_cost_what_stock_pays(world, 300, seconds=4)


@case
def returns_under_24_controller_jobs_cost_what_stock_pays(world):
    returns_cost_what_stock_pays(world, 100, seconds=1, controller_jobs=24)


@case
def readers_in_50_tenants_do_not_hold_up_the_collection(world):
    """Each excludes a field that has gone for good, while the collection's schema keeps growing."""
    prepare_for_load(world)
    user = pipeline(world, specs.reads(ORDERS))
    readers = {f"reader{number:02}/warehouse": f"reader{number:02}" for number in range(50)}
    model = specs.materialization(specs.reads(ORDERS, exclude=EXCLUDE))
    for task, tenant in readers.items():
        admin = neighbour(world, tenant)
        succeeds(admin.publish({task: model}), "set-up: a reader")
        admin.disconnect()
    world.settle()
    succeeds(reset_draft(user).publish(), "the reset")
    world.settle()
    document = {"id": 1, "total": 5}
    world.infer(ORDERS, document)
    wait_out_backoffs(world)

    meter, lags, saves = Meter(world, "reader"), [], []
    for number in range(12):
        document[f"f{number}"], start = 1, time.monotonic()
        world.infer(ORDERS, document)
        while f'"f{number}"' not in user.live(ORDERS).text and time.monotonic() < start + 8:
            time.sleep(0.02)
        lags.append(time.monotonic() - start)
        time.sleep(0.5)
        if number % 2:  # the owner's own Save, while the readers catch up
            renamed = user.model(ORDERS) | {"projections": {f"p{number}": "/id"}}
            saves.append(user.publish({ORDERS: renamed}).status)
    world.settle()
    figures = meter.figures()
    late = sum("f11" not in world.plane.running(task)[0].fields for task in readers)
    show("12 schemas and 6 saves", figures)
    show(
        "seconds from schema to commit",
        {"median": round(statistics.median(lags), 2), "longest": round(max(lags), 2)},
    )
    catch_up(world, late)
    equal(late, 0, "readers that wait for a back-off")
    equal(saves, ["success"] * 6, "the owner's saves")
    no_collection_gave_up(figures)


@case
def saves_succeed_during_returns(world):
    """Eight schemas arrive 3 s apart. The user takes a second over each edit, and awaits its Save.

    At one schema a second, stock too refuses most saves (buildIdLockFailure, after ten builds).
    """
    user, names = reset_capture(world, 8)
    meter, outcomes = Meter(world), Counter[str]()
    with ThreadPoolExecutor() as threads:
        arrivals = threads.submit(trickle, world.apart(), names, seconds=24)
        while not arrivals.done():
            draft = open_editor(user, outcomes.total())
            time.sleep(1)
            result = draft.publish()
            for _ in range(2):  # a Save that a return overtakes is pressed again
                result = result if result.ok else draft.publish()
            outcomes[gist(result)] += 1
        arrivals.result()
    world.settle()
    show("the returns", meter.figures())
    show("the saves", outcomes)
    catch_up(world, late_tables(world))
    nothing_is_lost(world, user)
    refused = outcomes.total() - outcomes["success"]
    check(refused <= outcomes.total() / 10, f"{refused} of {outcomes.total()} saves were refused")


def add_foreign_readers(world, count):
    """Copies of WAREHOUSE in so many other tenants. They have no controllers."""
    with world.db.transaction():
        world.sql("set local session_replication_role = replica")
        world.sql(
            """with reader as (
                   insert into live_specs (
                       catalog_name, spec_type, spec, built_spec, last_pub_id, last_build_id,
                       data_plane_id, controller_task_id, connector_image_name, connector_image_tag,
                       reads_from)
                   select 't' || n || '/warehouse', spec_type, spec, built_spec, last_pub_id,
                          last_build_id, data_plane_id, internal.id_generator(),
                          connector_image_name, connector_image_tag, reads_from
                   from live_specs, generate_series(1, %s::int) n where catalog_name = %s
                   returning id)
               insert into live_spec_flows (source_id, target_id, flow_type)
               select source.id, reader.id, 'materialization'
               from reader, live_specs source where source.catalog_name = %s""",
            count,
            WAREHOUSE,
            ORDERS,
        )


@case
def a_reset_is_submitted_whatever_other_tenants_read(world):
    """Among 3,000 tenants, with Flow's own indexes on their grants."""
    prepare_for_load(world)
    user = pipeline(world, specs.reads(ORDERS, require={} if world.stock else REQUIRE))
    world.sql(
        """insert into role_grants (subject_role, object_role, capability)
           select subject, object, capability::grant_capability
           from generate_series(1, 3000) n, concat('t', n, '/') tenant,
                lateral (values (tenant, tenant, 'write'), (tenant, 'ops/dp/public/', 'read'),
                                ('estuary_support/', tenant, 'admin'))
                    g (subject, object, capability)
           on conflict do nothing"""
    )

    def time_submission():
        draft, start = reset_draft(user), time.monotonic()
        job = draft.submit(dry_run=True)
        took = time.monotonic() - start
        succeeds(job.wait(), "the test of the reset")
        return took

    world.sql("analyze")
    alone = min(time_submission() for _ in range(3))
    add_foreign_readers(world, 1000)
    world.sql("analyze")
    crowded = min(time_submission() for _ in range(3))
    show("with 1,000 foreign readers over none", round(crowded / alone, 1))
