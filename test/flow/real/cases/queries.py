"""What people add to a batch or webhook source stays, while what is discovered comes and goes."""

from rig import case, equal, quiet, specs, stock_case, succeeds
from rig.plane.sources import BATCH, OLDER_BATCH, WEBHOOKS, Table
from rig.user import Draft
from scenes.lake import discover_calls, streams
from scenes.promises import at_rest, logged

SQL, TOTALS = "acme/sql", "acme/totals"
QUERY = {"resource": {"name": "totals", "template": "select 1"}, "target": TOTALS}


def batch(world, added=(QUERY,), image=BATCH):
    """Two discovered tables, and what the user has added before the first Save."""
    user = world.tenant()
    world.plane.tables = {"orders": Table(), "users": Table()}
    draft = user.draft()
    succeeds(draft.discover(SQL, image, {}), "set-up: the discover")
    model = draft.model(SQL)
    model["bindings"].extend(added)
    draft.put(SQL, model)
    for binding in added:
        draft.put(binding["target"], specs.collection())
    succeeds(draft.publish(), "set-up")
    quiet(world)
    return user


def running(world):
    return sorted(streams(world.plane.running(SQL)))


def hours_pass(world):
    world.elapse(hours=3)
    quiet(world)


def the_database_changes(world):
    world.plane.tables = {"orders": Table(), "refunds": Table()}
    hours_pass(world)


def lost(world):
    return sorted(row.target for row in world.sql("select * from flowrules.lost_bindings()"))


@case
def a_refresh_keeps_the_query_and_follows_the_tables(world):
    user = batch(world)
    hours_pass(world)
    the_database_changes(world)
    equal(discover_calls(world), 2, "discovers: the user's, and the one that left the query out")
    draft = user.draft()
    succeeds(draft.discover(SQL), "the refresh")
    succeeds(draft.publish(), "the save")
    quiet(world)
    equal(running(world), ["orders", "refunds", "totals"], "what runs")
    at_rest(world)


@case
def auto_discover_resumes_without_the_query(world):
    user = batch(world)
    hours_pass(world)
    model = user.model(SQL)
    model["bindings"] = [b for b in model["bindings"] if b["target"] != TOTALS]
    succeeds(user.publish({SQL: model}), "the removal")
    the_database_changes(world)
    equal(running(world), ["orders", "refunds"], "what runs")
    world.plane.tables = {"orders": Table()}
    world.elapse(hours=3)
    quiet(world)
    equal(running(world), ["orders"], "what runs after a second change")


@stock_case
def a_table_with_a_querys_name_leaves_its_collection_alone(world):
    user = batch(world)
    before = user.live(TOTALS)
    world.install()
    hours_pass(world)
    world.plane.tables["totals"] = Table({"day": "string"}, ["day"])
    hours_pass(world)
    equal(user.live(TOTALS), before, "the collection after the time of an auto-discover")
    draft = user.draft()
    succeeds(draft.discover(SQL), "the refresh")
    succeeds(draft.publish(), "the save")
    equal(user.model(TOTALS), before.model, "the collection after a refresh")
    at_rest(world)


@stock_case
def a_lost_query_is_recovered_in_one_draft_that_the_dashboard_finds(world):
    user = batch(world, added=())
    world.plane.tables["items"] = Table()
    hours_pass(world)
    model = user.model(SQL)
    model["bindings"].append(QUERY)
    succeeds(user.publish({SQL: model, TOTALS: specs.collection()}), "set-up: the query")
    the_database_changes(world)
    equal(running(world), ["orders", "refunds"], "set-up: what a stock auto-discover leaves")
    world.install()
    equal(lost(world), [TOTALS], "lost")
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


VIEW = {"resource": {"name": "open", "schema": "reporting", "table": "open"}, "target": "acme/open"}
COPY = {
    "resource": {"name": "big", "schema": "public", "table": "orders", "template": "select 1"},
    "target": "acme/big",
}


@case
def keep_puts_back_only_what_was_added_whatever_its_shape(world):
    batch(world, added=(QUERY, VIEW, COPY))
    the_database_changes(world)
    logged(world, "bindings_kept")
    equal(running(world), ["big", "open", "orders", "refunds", "totals"], "what runs")
    for activation in world.plane.ran(SQL):
        counts = [streams(activation.bindings).count(name) for name in ("totals", "open", "big")]
        equal(counts, [1, 1, 1], f"the added bindings in build {activation.build}")
    equal(lost(world), [], "lost")
    at_rest(world)


@stock_case
def a_lost_view_is_listed_and_recovered(world):
    user = batch(world, added=(VIEW, COPY))
    hours_pass(world)
    world.install()
    equal(lost(world), ["acme/big", "acme/open"], "lost")
    [(draft_id,)] = world.sql("select flowrules.draft_recovery(%s, %s)", SQL, user.id)
    succeeds(Draft(user, draft_id).publish(), "the recovery")
    the_database_changes(world)
    equal(running(world), ["big", "open", "orders", "refunds"], "what runs")
    at_rest(world)


@stock_case
def a_dismissal_leaves_auto_discover_running(world):
    batch(world, added=(VIEW, COPY))
    hours_pass(world)
    world.install()
    equal(world.sql("select flowrules.dismiss_lost_bindings(%s)", SQL)[0][0], 2, "dismissed")
    world.sweep()
    the_database_changes(world)
    equal((running(world), lost(world)), (["orders", "refunds"], []), "what runs, and is lost")
    at_rest(world)


def older_batch(world):
    """For a stock case: a capture of 2024, whose auto-discovers have changed nothing since."""
    user = batch(world, added=(), image=OLDER_BATCH)
    hours_pass(world)
    world.install()
    equal(world.sweep(), [], "what the first sweep does")
    return user


@stock_case
def auto_discover_follows_the_tables_of_an_older_capture(world):
    older_batch(world)
    the_database_changes(world)
    equal(running(world), ["orders", "refunds"], "what runs")
    world.plane.tables = {"items": Table()}
    hours_pass(world)
    equal(running(world), ["items"], "what runs after a second change")
    at_rest(world)


@stock_case
def a_refresh_follows_the_tables_and_keys_of_an_older_capture(world):
    user = older_batch(world)
    world.plane.tables = {"orders": Table({"number": "integer"}, ["number"])}
    draft = user.draft()
    succeeds(draft.discover(SQL), "the refresh")
    succeeds(draft.publish(), "the save")
    quiet(world)
    equal((running(world), user.model("acme/orders")["key"]), (["orders"], ["/number"]), "after")
    at_rest(world)


@case
def a_file_with_all_its_tables_follows_them(world):
    user = world.tenant()
    world.plane.tables = {"orders": Table(), "users": Table()}
    bindings = [
        {"resource": {"name": name, "schema": "public", "table": name}, "target": f"acme/{name}"}
        for name in world.plane.tables
    ]
    file = {SQL: specs.capture(BATCH, {}, *bindings, autoDiscover={"addNewBindings": True})}
    collections = {binding["target"]: specs.collection() for binding in bindings}
    succeeds(user.push(file | collections), "set-up")
    world.plane.tables["refunds"] = Table()
    hours_pass(world)
    equal(running(world), ["orders", "refunds", "users"], "what runs with a new table")
    the_database_changes(world)
    equal(running(world), ["orders", "refunds"], "what runs after a drop")
    succeeds(user.push(file), "the file again, with the dropped table")
    hours_pass(world)
    equal(running(world), ["orders", "refunds"], "what runs after the push")
    at_rest(world)


@case
def an_auto_discover_that_changes_nothing_writes_nothing(world):
    batch(world, added=())
    versions = """select (select xmin::text from flowrules._findings) as findings,
                         (select xmin::text from flowrules._gates) as gate,
                         (select count(*) from flowrules.events) as events"""
    before = world.operate(versions)
    for _ in range(3):
        hours_pass(world)
    equal((discover_calls(world), world.operate(versions)), (4, before), "discovers, and rows")


@case
def a_resource_that_cannot_be_read_is_kept(world):
    odd = {"resource": "too long to show", "target": "acme/odd", "disable": True}
    user = batch(world, added=(odd,))
    the_database_changes(world)
    equal(running(world), ["orders", "refunds"], "what runs")
    equal(user.model(SQL)["bindings"][0], odd, "the first binding")
    at_rest(world)


@case
def webhooks_follow_their_config(world):
    world.operate(
        "insert into flowrules.hand_written values (%s, '$ ? (exists(@.idFromHeader))')", WEBHOOKS
    )
    user = world.tenant()
    draft = user.draft()
    succeeds(draft.discover(SQL, WEBHOOKS, {"paths": ["/old"]}), "set-up: the discover")
    succeeds(draft.publish(), "set-up")
    draft = user.draft()
    succeeds(draft.discover(SQL, config={"paths": ["/new"]}), "the refresh")
    succeeds(draft.publish(), "the save")
    quiet(world)
    equal(running(world), ["/new"], "what is served after a refresh")

    model = user.model(SQL)
    specs.config(model)["paths"] = ["/newer"]
    own = {"resource": {"path": "/own", "idFromHeader": "X-Id"}, "target": "acme/own"}
    model["bindings"].append(own)
    succeeds(user.publish({SQL: model, "acme/own": specs.collection()}), "the edit")
    hours_pass(world)
    equal(running(world), ["/newer", "/own"], "what is served after an auto-discover")
    at_rest(world)
