"""docs/assess.sql, on a database that only Flow's own agent has written."""

from pathlib import Path

from rig import check, equal, quiet, specs, stock_case, succeeds
from rig.plane.sources import OLDER_BATCH, S3, Files, Table
from scenes.lake import LAKE, TARGETS
from scenes.orders import EXCLUDE, ORDERS, WAREHOUSE, data, pipeline, reset

ASSESS = Path(__file__).parents[4] / "docs" / "assess.sql"


def assess(world):
    """Runs the file as the owner of Flow's tables, who is no superuser."""
    with world.db.transaction():
        world.sql("set transaction read only")
        world.sql("set local role postgres")
        return world.sql(ASSESS.read_text())


def findings(state):
    return [
        (WAREHOUSE, f"exclusion_{state}", ORDERS, "tax_id"),
        *((LAKE, f"bindings_{state}", target, None) for target in TARGETS.values()),
    ]


@stock_case
def assess_names_what_is_at_risk_and_then_what_was_lost(world):
    user = pipeline(world, specs.reads(ORDERS, exclude=EXCLUDE))
    bindings = (specs.writes(*binding) for binding in TARGETS.items())
    capture = specs.capture(S3, {"bucket": "bucket"}, *bindings, autoDiscover={})
    collections = dict.fromkeys(TARGETS.values(), specs.collection(Files.schema, Files.key))
    succeeds(user.publish({LAKE: capture, **collections}), "set-up: the file source")
    quiet(world)
    equal([row[:4] for row in assess(world)], findings("at_risk"), "the findings beforehand")

    reset(world, user)
    data(world)
    world.elapse(hours=3)
    quiet(world)
    rows = assess(world)
    equal([row[:4] for row in rows], findings("lost"), "the findings afterwards")
    check("tax_id" in world.plane.running(WAREHOUSE)[0].fields, "the field is not materialized")
    check("SELECTS it" in rows[0].detail, f"the detail misses the column: {rows[0].detail}")
    for row, stream in zip(rows[1:], TARGETS, strict=True):
        check(f'"{stream}"' in row.detail, f"the detail misses {stream}: {row.detail}")


@stock_case
def assess_names_a_rename_that_a_reset_deleted(world):
    user = pipeline(world, specs.reads(ORDERS))
    renamed = user.model(ORDERS) | {"projections": {"amount": "/total"}}
    succeeds(user.publish({ORDERS: renamed}), "set-up: the rename")
    quiet(world)
    reset(world, user)
    data(world)
    [row] = assess(world)
    equal(row[:4], (ORDERS, "projection_lost", ORDERS, "amount"), "the finding")
    check('"/total"' in row.detail, f"the detail misses the location: {row.detail}")


@stock_case
def assess_tells_an_older_captures_tables_from_its_query(world):
    user = world.tenant()
    world.plane.tables = {"orders": Table()}
    draft = user.draft()
    succeeds(draft.discover("acme/sql", OLDER_BATCH, {}), "set-up: the discover")
    succeeds(draft.publish(), "set-up")
    world.elapse(hours=3)
    quiet(world)
    model = user.model("acme/sql")
    model["bindings"].append(
        {"resource": {"name": "q", "template": "select 1"}, "target": "acme/q"}
    )
    succeeds(user.publish({"acme/sql": model, "acme/q": specs.collection()}), "set-up: the query")
    equal([row[:3] for row in assess(world)], [("acme/sql", "bindings_at_risk", "acme/q")], "found")
