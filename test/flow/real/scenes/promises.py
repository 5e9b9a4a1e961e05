"""What must hold at the end of a story, whichever way it went."""

from collections.abc import Mapping, Sequence

from rig import check, equal, quiet
from rig.specs import Json
from rig.user import User
from rig.world import World
from scenes import selections
from scenes.lake import LAKE, STREAMS, TARGETS, enabled_streams, streams
from scenes.orders import EXCLUDE, ORDERS, REQUIRE, WAREHOUSE


def logged(world: World, action: str) -> None:
    events = world.operate("select 1 from flowrules.events where action = %s", action)
    check(events or world.stock, f"there is no event {action}")


def every_build(
    world: World,
    require: Mapping[str, Json] = REQUIRE,
    exclude: Sequence[str] = EXCLUDE,
    task: str = WAREHOUSE,
    source: str = ORDERS,
) -> None:
    """Each build that was committed or activated has honoured the entries."""
    builds = selections.activated(world, task) + [s for s, _ in selections.committed(world, task)]
    builds = [build for build in builds if build.collection == source]
    check(builds, f"{task} was never built")
    breaches = [breach for build in builds for breach in build.breaches(require, exclude)]
    check(not breaches, "; ".join(breaches))


def alerts(world: World) -> dict[str, str]:
    """The details of the items of status() that are not ok."""
    return dict(world.sql("select item, detail from flowrules.status() where not ok"))


def a_day_passes(world: World) -> None:
    """For status(), which forgets what it was told a day ago."""
    for table in "events", "_exposures":
        world.sql(f"update flowrules.{table} set at = at - interval '25 hours'")
    world.sql(
        """update flowrules._holds set (changed_at, closed_at)
               = (changed_at - interval '25 hours', closed_at - interval '25 hours')"""
    )


def at_rest(world: World, *expected_alerts: str) -> None:
    """Nothing fails or loops, the last builds run, and the history has each live model.

    status() is ok, but for exactly the items that the story expects.
    """
    quiet(world)
    live = world.sql(
        """select catalog_name as name, replace(last_build_id::text, ':', '') as build,
                  l.spec, h.spec as recorded
           from live_specs l
           left join publication_specs h on (h.live_spec_id, h.pub_id) = (l.id, l.last_pub_id)
           where l.spec is not null"""
    )
    for row in live:
        equal(row.recorded, row.spec, f"the model of {row.name} in its history")
        if ran := world.plane.ran(row.name):
            equal(ran[-1].build, row.build, f"the build that {row.name} runs")

    counts = "select (select count(*) from rig.commits) as commits, count(*) from publication_specs"
    before = world.sql(counts)
    for row in live:
        if not row.name.startswith("ops/"):
            world.wake(row.name)
    quiet(world)
    equal(world.sql(counts), before, "commits and history after one more run of each controller")

    if world.sql("select 1 from pg_extension where extname = 'flowrules'"):
        equal(
            world.sql("select detail from flowrules.events where action = 'failed'"),
            [],
            "failed events",
        )
        found = alerts(world)
        equal(tuple(found), expected_alerts, f"what is not ok in status(), {found}")


def whole_again(
    world: World,
    user: User,
    backfill: int = 1,
    require: Mapping[str, Json] = REQUIRE,
    exclude: Sequence[str] = EXCLUDE,
    task: str = WAREHOUSE,
    source: str = ORDERS,
) -> None:
    """Once the fields are back: no build went wrong, and the entries are in the model and run."""
    every_build(world, require, exclude, task, source)
    [binding] = [b for b in user.model(task)["bindings"] if b["source"] == source]
    equal(binding["fields"].get("require", {}), require, "the requirements")
    equal(binding["fields"].get("exclude", []), exclude, "the exclusions")
    equal(binding["resource"].get("_meta", {}).get("held"), None, "what the binding carries")
    equal(binding.get("backfill", 0), backfill, "backfill in the model")

    bindings = [b for b in world.plane.running(task) if b.collection == source]
    equal(len(bindings), 1, f"the bindings of {source} that run")
    [running] = bindings
    equal(require.keys() - running.fields, set(), "the required fields that do not run")
    equal(running.generation, world.generation(source), "the generation that is read")
    equal(running.backfill, backfill, "backfill in what runs")
    at_rest(world)


def never_stopped(world: World, user: User, *expected_alerts: str) -> None:
    """Each build that was committed or activated has had just the hand-written bindings."""
    for commit in world.commits(LAKE):
        built = [b["resourceConfig"]["stream"] for b in commit.built.get("bindings", [])]
        equal(built, STREAMS, f"committed build {commit.build}")
        equal(enabled_streams(commit.spec), STREAMS, f"the model of build {commit.build}")
    for activation in world.plane.ran(LAKE):
        equal(streams(activation.bindings), STREAMS, f"activated build {activation.build}")
    equal(streams(world.plane.running(LAKE)), STREAMS, "what runs")
    equal(enabled_streams(user.model(LAKE)), STREAMS, "the model's bindings")
    [row] = world.sql("select writes_to from live_specs where catalog_name = %s", LAKE)
    equal(row.writes_to, list(TARGETS.values()), "writes_to")
    at_rest(world, *expected_alerts)
