"""The hand-written queries of a batch SQL source stay, while its tables come and go."""

from rig import case, equal, quiet, specs, stock_case, succeeds
from rig.plane.sources import BATCH, Table
from rig.user import Draft
from scenes.lake import discover_calls, streams
from scenes.promises import at_rest, logged

SQL, TOTALS = "acme/sql", "acme/totals"
QUERY = {"resource": {"name": "totals", "template": "select 1"}, "target": TOTALS}


def batch(world):
    """Two discovered tables and a query."""
    user = world.tenant()
    world.plane.tables = {"orders": Table(), "users": Table()}
    draft = user.draft()
    succeeds(draft.discover(SQL, BATCH, {}), "set-up: the discover")
    model = draft.model(SQL)
    model["bindings"].append(QUERY)
    draft.put(SQL, model)
    draft.put(TOTALS, specs.collection())
    succeeds(draft.publish(), "set-up")
    quiet(world)
    return user


def running(world):
    return sorted(streams(world.plane.running(SQL)))


def the_database_changes(world):
    world.plane.tables = {"orders": Table(), "refunds": Table()}
    world.elapse(hours=3)
    quiet(world)


@case
def a_refresh_keeps_the_query_and_follows_the_tables(world):
    user = batch(world)
    the_database_changes(world)
    equal(discover_calls(world), 1, "discovers")
    draft = user.draft()
    succeeds(draft.discover(SQL), "the refresh")
    succeeds(draft.publish(), "the save")
    quiet(world)
    equal(running(world), ["orders", "refunds", "totals"], "what runs")
    at_rest(world)


@case
def auto_discover_resumes_without_the_query(world):
    user = batch(world)
    model = user.model(SQL)
    del model["bindings"][-1]
    succeeds(user.publish({SQL: model}), "the removal")
    the_database_changes(world)
    equal(running(world), ["orders", "refunds"], "what runs")
    world.plane.tables = {"orders": Table()}
    world.elapse(hours=3)
    quiet(world)
    equal(running(world), ["orders"], "what runs after a second change")


@stock_case
def keep_puts_back_only_the_query(world):
    batch(world)
    world.install()
    the_database_changes(world)
    logged(world, "bindings_kept")
    equal(running(world), ["orders", "refunds", "totals"], "what runs")
    for activation in world.plane.ran(SQL):
        equal(
            streams(activation.bindings).count("totals"), 1, f"queries in build {activation.build}"
        )
    at_rest(world)


@stock_case
def a_table_with_a_querys_name_leaves_its_collection_alone(world):
    user = batch(world)
    before = user.live(TOTALS)
    world.install()
    world.plane.tables["totals"] = Table({"day": "string"}, ["day"])
    world.elapse(hours=3)
    quiet(world)
    equal(user.live(TOTALS), before, "the collection after an auto-discover")
    draft = user.draft()
    succeeds(draft.discover(SQL), "the refresh")
    succeeds(draft.publish(), "the save")
    equal(user.model(TOTALS), before.model, "the collection after a refresh")
    at_rest(world)


@stock_case
def a_lost_query_is_recovered_in_one_draft_that_the_dashboard_finds(world):
    user = batch(world)
    the_database_changes(world)
    equal(running(world), ["orders", "refunds"], "set-up: what a stock auto-discover leaves")
    world.install()
    equal(
        [r.target for r in world.sql("select * from flowrules.lost_bindings()")], [TOTALS], "lost"
    )
    made = {
        world.sql("select flowrules.draft_recovery(%s, %s)", SQL, user.id)[0][0] for _ in range(2)
    }
    found = [row.id for row in user.sql("select id from drafts where detail = %s", SQL)]
    equal(found, list(made), "the drafts that have the capture's name")
    equal(len(found), 1, "drafts")
    succeeds(Draft(user, found[0]).publish(), "the recovery")
    world.elapse(hours=3)
    quiet(world)
    equal(running(world), ["orders", "refunds", "totals"], "what runs")
    at_rest(world)
