"""The actors of a history. The seed fixes each one's choices, but not how they interleave."""

import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from rig import specs
from rig.specs import Json
from rig.user import User
from scenes.chaos.entries import Entries, change_entries, drop_held
from scenes.chaos.history import AUTHORS, FIELDS, GIT, TABLES, History
from scenes.lake import LAKE
from scenes.orders import SOURCE, WAREHOUSE


class Actor:
    def __init__(self, history: History, name: str) -> None:
        self.history, self.name = history, name
        self.world = history.world.apart()
        self.user = User(self.world, history.admin_of(AUTHORS.get(name, WAREHOUSE)).id)
        self.choice = random.Random(f"{history.seed} {name}")
        self.turn = 0

    def live_until(self, end: float) -> None:
        while True:
            self.pause(3 if self.name in AUTHORS else 1)
            if time.monotonic() > end:
                return
            self.turn += 1
            TURNS[self.name](self)

    def pause(self, paces: int) -> None:
        time.sleep(self.choice.uniform(0, paces * self.history.pace))

    def chance(self, probability: float) -> bool:
        return self.choice.random() < probability

    def next_wish(self) -> Entries:
        """The author's last wish, with an entry changed, removed, or added if its field exists."""
        wish = dict(self.history.last_wish(self.name))
        name, kind = self.choice.choice(TABLES), self.choice.choice("rrx")
        field = f"{self.name}_{kind}"
        key = name, field
        exists = any(p["field"] == field for p in self.user.live(name).built["projections"])
        if key in wish and self.chance(0.3):
            del wish[key]
        elif key in wish or exists:
            wish[key] = {"edit": self.turn} if kind == "r" else None
        self.history.wishes[self.name, self.turn] = wish
        return wish


def reset(actor: Actor) -> None:
    user, count = actor.user, actor.history.count
    draft, names = user.draft(), actor.choice.sample(TABLES, actor.choice.randint(1, 3))
    dashboard = actor.chance(0.4)  # otherwise files, which no schema's arrival makes stale
    for name in names:
        live = user.live(name)
        draft.put(name, live.model | {"reset": True}, live.last_pub_id if dashboard else None)
    if dashboard:
        live = user.live(SOURCE)
        draft.put(SOURCE, specs.backfilled(live.model, names), live.last_pub_id)
    if actor.chance(0.25):
        live = user.live(WAREHOUSE)
        draft.put(WAREHOUSE, live.model, live.last_pub_id)
    if actor.chance(0.4):
        count("test", draft.dry_run())
    if actor.chance(0.85) and not count("reset", draft.publish()) and actor.chance(0.5):
        count("reset", draft.publish())
    actor.pause(2)


def _carried(model: Json) -> list[Json | None]:
    return [binding["resource"].get("_meta", {}).get("held") for binding in model["bindings"]]


def edit(actor: Actor) -> None:
    """From the dashboard: a copy of the live model, with expect_pub_id."""
    history, task = actor.history, AUTHORS[actor.name]
    live = actor.user.live(task)
    model = live.model
    change_entries(model, history.last_wish(actor.name), actor.next_wish())
    what = "edit"
    if _carried(model) != _carried(live.model):
        what = "edit of held"
    elif any(_carried(model)) and actor.chance(0.3):
        what = "edit without held"
        drop_held(model)
    if actor.chance(0.2):
        actor.choice.shuffle(model["bindings"])
    specs.config(model)[actor.name] = actor.turn
    draft = actor.user.draft({task: model}, live.last_pub_id)
    if what == "edit without held":
        # After a return, such a copy is the same text as a removal: see Limits in docs/resets.md.
        history.count("test", draft.dry_run())
        if _carried(actor.user.model(task)) != _carried(live.model):
            return
    elif actor.chance(0.3):
        history.count("test", draft.dry_run())
    if history.count(what, draft.publish()):
        history.saved[actor.name] = actor.turn


def push(actor: Actor) -> None:
    """A file, without expect_pub_id: written by hand with no `_meta`, or pulled a while ago."""
    wish = actor.next_wish()
    model = actor.history.file(wish)
    if actor.chance(0.5):
        model = actor.user.model(GIT)
        change_entries(model, actor.history.last_wish(actor.name), wish)
        actor.pause(2)
    specs.config(model)[actor.name] = actor.turn
    if actor.history.count("git", actor.user.push({GIT: model})):
        actor.history.saved[actor.name] = actor.turn


def refresh(actor: Actor) -> None:
    actor.pause(3)
    draft = actor.user.draft()
    if actor.chance(0.3):
        live = actor.user.live(LAKE)
        draft.put(LAKE, live.model | {"autoDiscover": {"addNewBindings": True}}, live.last_pub_id)
    elif not draft.discover(LAKE, update_only=actor.chance(0.5)).ok:
        return
    actor.history.count("lake", draft.publish())


def infer(actor: Actor) -> None:
    name = actor.choice.choice(TABLES)
    actor.history.capture(actor.world, name, [field for field in FIELDS if actor.chance(0.6)])


def sweep(actor: Actor) -> None:
    actor.world.operate("select flowrules.sweep()")


def discover(actor: Actor) -> None:
    """Makes an auto-discover due. A changed key has the controller reset the collection."""
    name = actor.choice.choice([SOURCE, LAKE]) if actor.turn > 1 else LAKE
    tables = actor.world.plane.tables
    if name == SOURCE and actor.chance(0.5):
        tables["t2"] = replace(
            tables["t2"], key=["id"] if "line" in tables["t2"].key else ["id", "line"]
        )
    actor.world.sql(
        """update controller_jobs
           set status = jsonb_set(status::jsonb, '{auto_discover,next_at}', %s::jsonb)
           where live_spec_id = (select id from live_specs where catalog_name = %s)""",
        '"2020-01-01T00:00:00Z"',
        name,
    )
    actor.world.wake(name)
    actor.pause(2)


def kill(actor: Actor) -> None:
    time.sleep(actor.choice.uniform(2, 8))
    actor.world.restart_agent()
    actor.history.outcomes["kills"] += 1


TURNS = {
    "first": edit,
    "second": edit,
    "foreign": edit,
    "git": push,
    "resetter": reset,
    "refresher": refresh,
    "inference": infer,
    "sweeper": sweep,
    "discoverer": discover,
    "killer": kill,
}


def play(history: History) -> None:
    """Lets all the actors take turns at once, for a time."""
    without = os.environ.get("CHAOS_WITHOUT", "").split(",")
    actors = [Actor(history, name) for name in TURNS if name not in without]
    end = time.monotonic() + float(os.environ.get("CHAOS_SECONDS", "20"))
    with ThreadPoolExecutor(len(actors)) as threads:
        for life in [threads.submit(actor.live_until, end) for actor in actors]:
            life.result()
