"""Seeded histories, with real concurrency and an agent that is killed now and then."""

import os
from functools import partial

from rig import check, equal, show
from rig.suite import Case
from scenes.chaos import verdict
from scenes.chaos.actors import play
from scenes.chaos.history import FIELDS, TABLES, History
from scenes.meter import Meter, backing_off, wait_out_backoffs
from scenes.promises import alerts, never_stopped


def nothing_is_lost(world, seed):
    history, meter = History(world, seed), Meter(world)
    play(history)

    world.elapse(hours=3)  # the last change of a key is discovered
    world.settle()
    for name in TABLES:
        history.capture(world, name, FIELDS)
    world.settle()
    asleep = backing_off(world)
    wait_out_backoffs(world, rounds=3)
    world.sweep()

    events = world.operate("select action, count(*) from flowrules.events group by 1 order by 1")
    show(
        f"{history.policy}, grace {history.grace}",
        {
            "commits": len(meter.commits()),
            "deadlocks": meter.figures()["deadlocks"],
            "backing off": asleep,
        },
    )
    for outcome, count in sorted(history.outcomes.items()):
        show(outcome, count)
    show("events", dict(events))
    faults = list(verdict.faults(history))
    check(not faults, "\n".join([f"{len(faults)} faults, of which the first are:", *faults[:6]]))
    may_alert = {"disabled_tasks"} if history.policy.startswith("disable") else set()
    never_stopped(world, history.owner, *may_alert & alerts(world).keys())

    afterwards = Meter(world)
    world.elapse(hours=5)
    world.sweep()
    equal(afterwards.commits(), [], "commits that followed when nothing had changed")


# The runner finds these as it does any case.
HISTORIES = [
    Case("chaos", f"seed_{seed}", partial(nothing_is_lost, seed=seed), stock=True)
    for seed in range(*map(int, os.environ.get("CHAOS_SEEDS", "0:2").split(":")))
]
