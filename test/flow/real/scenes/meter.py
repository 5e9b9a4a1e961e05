"""Measures what the agent does under load."""

import re
import time
from collections import Counter
from typing import Any

from rig.world import World
from scenes.orders import SOURCE, WAREHOUSE


def backing_off(world: World) -> dict[str, int]:
    """The seconds that each failing controller has left to sleep."""
    return dict(
        world.sql(
            """select catalog_name, coalesce(extract(epoch from wake_at - now())::int, -1) as s
               from controller_jobs j join live_specs l on l.id = j.live_spec_id
               join internal.tasks t on t.task_id = l.controller_task_id
               where j.error is not null"""
        )
    )


def wait_out_backoffs(world: World, rounds: int = 6) -> int:
    """Lets time pass until no controller is failing. Returns the seconds that took."""
    waited = 0
    world.settle()
    for _ in range(rounds):
        if not (left := backing_off(world)):
            break
        step = max(left.values()) + 1
        world.elapse(seconds=step)
        world.settle()
        waited += step
    return waited


def gist(message: object) -> str:
    """A message without its ids and numbers, so that those of one kind can be counted."""
    return re.sub(r"[0-9a-f]{16}|\d+", "N", str(message))[:100]


class Meter:
    """Counts what happens from now on. `tasks` is a prefix of the materializations' names."""

    def __init__(self, world: World, tasks: str = WAREHOUSE) -> None:
        self._world, self._tasks = world, tasks
        self._agent_log, self._server_log = world.agent.log.from_now(), world.server_log.from_now()
        self._calls, self._activations = len(world.plane.calls), len(world.plane.activations)
        self._sizes, self._start = self._measure(), time.monotonic()

    def _measure(self) -> list[int]:
        [sizes] = self._world.sql(
            """select count(*) as rows, coalesce(sum(length(h.spec::text)), 0) as text,
                      pg_total_relation_size('publication_specs') as disk,
                      (pg_current_wal_insert_lsn() - '0/0')::bigint as wal
               from publication_specs h join live_specs l on l.id = h.live_spec_id
               where starts_with(l.catalog_name, %s)""",
            self._tasks,
        )
        return list(sizes)

    def _logged(self, message: str) -> list[dict[str, str]]:
        """The fields of each such line of the agent's log."""
        lines = self._agent_log.lines_with(message)
        return [dict(re.findall(r'(\w+)="?([^\s"}]+)', line)) for line in lines]

    def commits(self) -> list[dict[str, str]]:
        """The agent's own account of each commit."""
        return self._logged("finished publication commit")

    def _publisher(self, commit: dict[str, str]) -> str:
        if "catalog_name" not in commit:
            return "user"
        if commit["catalog_name"].startswith(self._tasks):
            return "task"
        return "capture" if commit["catalog_name"] == SOURCE else "collection"

    def figures(self) -> dict[str, Any]:
        seconds, plane = time.monotonic() - self._start, self._world.plane
        rows, text, disk, wal = (
            now - then for now, then in zip(self._measure(), self._sizes, strict=True)
        )
        outcomes, retries = Counter[str](), Counter[str]()
        for commit in self.commits():
            outcomes[f"{self._publisher(commit)}:{commit['result']}"] += 1
            retries[self._publisher(commit)] += int(commit["attempt"])
        failures = self._logged("controller job update failed")
        of_tasks = sum(failure["catalog_name"].startswith(self._tasks) for failure in failures)
        validated = [call.task for call in plane.calls[self._calls :] if call.name == "validate"]
        activated = [activation.task for activation in plane.activations[self._activations :]]
        return {
            "seconds": round(seconds, 1),
            "builds": sum(task.startswith(self._tasks) for task in validated),
            "restarts": sum(task.startswith(self._tasks) for task in activated),
            "commits": dict(sorted(outcomes.items())),
            "40001": dict(retries),
            "deadlocks": len(self._server_log.lines_with("ERROR:  deadlock detected")),
            "history rows": rows,
            "history kB": text // 1000,
            "all history on disk kB": disk // 1000,
            "WAL kB": wal // 1000,
            "failed runs of tasks": of_tasks,
            "of others": len(failures) - of_tasks,
            "longest streak": max((int(failure["failures"]) for failure in failures), default=0),
        }
