"""Compares the tasks of a history that has come to rest with what their authors asked for.

What must hold after any story is in scenes/promises.py.
"""

from collections.abc import Iterator
from dataclasses import replace

from rig import specs
from rig.plane.messages import Binding
from scenes import selections
from scenes.chaos.entries import Entries, entries_of, held_of
from scenes.chaos.history import AUTHORS, FIELDS, STANDING, TASKS, History
from scenes.selections import Selection


def faults(history: History) -> Iterator[str]:
    for task in TASKS:
        yield from _of_builds(history, task)
        yield from _of_backfills(history, task)
        yield from _of_the_end(history, task)
    for hold in history.world.operate(
        """select materialization, collection, field, state
           from flowrules.holds where closed_at is null"""
    ):
        yield f"a hold is still open: {tuple(hold)}"


def _breaches(selection: Selection, wanted: Entries) -> Iterator[str]:
    ours = {
        field: config for (name, field), config in wanted.items() if name == selection.collection
    }
    require = {field: config for field, config in ours.items() if config is not None}
    return selection.breaches(require, exclude=ours.keys() - require.keys())


def _of_builds(history: History, task: str) -> Iterator[str]:
    for selection, edits in selections.committed(history.world, task):
        yield from _breaches(selection, history.wanted(edits))
    for selection in selections.activated(history.world, task):
        yield from _breaches(selection, STANDING)


def _of_backfills(history: History, task: str) -> Iterator[str]:
    last: dict[str, Binding] = {}
    for activation in history.world.plane.ran(task):
        build = f"activated build {activation.build} of {task}"
        for now in activation.bindings:
            was = last.get(now.collection, now)
            last[now.collection] = now
            if now.generation != was.generation:
                if now.backfill <= was.backfill:
                    yield f"{build} has a new generation of {now.collection}, and no backfill"
            elif now.backfill != was.backfill and history.grace != "0":
                yield f"{build} backfills {now.collection} without a reset"


def _of_the_end(history: History, task: str) -> Iterator[str]:
    model = history.admin_of(task).model(task)
    saved = {author: edit for author, edit in history.saved.items() if AUTHORS[author] == task}
    if specs.config(model) != saved:
        yield f"{task} has the edits {specs.config(model)}, but {saved} were saved"
    wanted, entries = history.wanted(saved), entries_of(model)
    for key, config in wanted.items():
        if (key, config) not in entries.items():
            yield f"{task} has lost {key}: {entries.get(key, 'nothing')}, not {config}"
    for key in entries.keys() - wanted.keys():
        yield f"{task} has {key}, which was removed"
    for carried in filter(None, map(held_of, model["bindings"])):
        yield f"{task} still carries {carried}"
    for binding in history.world.plane.running(task):
        selection = Selection.of_running(f"in the end {task}", binding)
        yield from _breaches(replace(selection, projections=FIELDS), wanted)
        if binding.generation != history.world.generation(binding.collection):
            yield f"{task} still reads an old generation of {binding.collection}"
