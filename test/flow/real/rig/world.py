"""One case's platform: what its operator, its ops pipeline and the clock do."""

import contextlib
import copy
import json
import re
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, Self

import psycopg

from rig import specs
from rig.agent import Agent
from rig.errors import Failure
from rig.log import Log
from rig.plane.server import DataPlane
from rig.specs import Json
from rig.user import DATA_PLANE, ZERO, Draft, Job, User

Connection = psycopg.Connection[Any]

OPERATOR = "operator"  # the superuser
SYSTEM_USER = "ffffffff-ffff-ffff-ffff-ffffffffffff"
CURRENT = "current"  # as a generation: the one that the collection has now
RUNNING = "heartbeat > '0002-01-01'"  # of a row of internal.tasks
PARKED = 1000  # added to a task's type, so that the agent does not dequeue it
TIMESTAMP = re.compile(r'(?<=")\d{4}-\d\d-\d\dT[\d:.]+(?:Z|\+00:00)(?=")')


class World:
    def __init__(
        self,
        connect: Callable[[str], Connection],
        plane: DataPlane,
        agent: Agent,
        server_log: Log,
        stock: bool,
    ) -> None:
        self.connect = connect  # as a role, until the case ends
        self.plane = plane
        self.agent = agent
        self.server_log = server_log
        self.stock = stock  # the run is one that never installs the extension
        self.patience = 60  # the seconds after which a wait fails the case
        self.db = connect(OPERATOR)

    def apart(self) -> Self:
        """The same world with a connection of its own, for another thread or transaction."""
        other = copy.copy(self)
        other.db = self.connect(OPERATOR)
        return other

    # The operator.

    def sql(self, query: str, *parameters: object) -> list[Any]:
        """As the superuser. Rows are named tuples."""
        cursor = self.db.execute(query, parameters or None)
        return cursor.fetchall() if cursor.description else []

    def operate(self, query: str, *parameters: object) -> list[Any]:
        """A query that only makes sense with the extension. A stock run skips it."""
        return [] if self.stock else self.sql(query, *parameters)

    def install(self) -> None:
        self.operate("create extension flowrules")

    def sweep(self) -> list[str]:
        """Sweeps and settles. Returns the sweep's actions."""
        actions = [row.action for row in self.operate("select action from flowrules.sweep()")]
        self.settle()
        return actions

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """flowrules is paused until the controllers have caught up with this block."""
        self.operate("select flowrules.pause()")
        yield
        self.settle()
        self.operate("select flowrules.resume()")

    def restart_agent(self, **options: int) -> None:
        """Kills the agent, and starts another that takes over its tasks at once."""
        self.agent.stop()
        self.sql(  # a backend that waits for a lock has yet to notice
            """select pg_terminate_backend(pid, 10000) from pg_stat_activity
               where datname = current_database() and application_name = 'agent'"""
        )
        self.sql(f"update internal.tasks set heartbeat = now() - interval '1 hour' where {RUNNING}")
        self.agent.start(**options)

    def tenant(self, name: str = "acme") -> User:
        """A new tenant, with the grants that onboarding gives. Returns its admin."""
        prefix = f"{name}/"
        self.sql(
            "insert into tenants (tenant, tasks_quota, collections_quota) values (%s, 1000, 10000)",
            prefix,
        )
        self.map_storage(prefix)
        self.grant(prefix, prefix, "write")
        self.grant(prefix, "ops/dp/public/", "read")
        admin = self.sql(
            "insert into auth.users (id, email) values (gen_random_uuid(), %s) returning id::text",
            f"{name}@example.test",
        )[0].id
        self.sql(
            "insert into user_grants (user_id, object_role, capability) values (%s, %s, 'admin')",
            admin,
            prefix,
        )
        return User(self, admin)

    def grant(self, subject: str, prefix: str, capability: str) -> None:
        self.sql(
            "insert into role_grants (subject_role, object_role, capability) values (%s, %s, %s)",
            subject,
            prefix,
            capability,
        )

    def map_storage(self, prefix: str) -> None:
        # The agent only copies these into journal specs.
        stores = {"stores": [{"provider": "CUSTOM", "bucket": "unused", "endpoint": "127.0.0.1"}]}
        insert = "insert into storage_mappings (catalog_prefix, spec) values (%s, %s)"
        self.sql(insert, prefix, json.dumps({**stores, "data_planes": [DATA_PLANE]}))
        self.sql(insert, f"recovery/{prefix}", json.dumps(stores))

    # The ops pipeline, which reports what happens in the data plane.

    def infer(self, collection: str, *documents: Json, generation: str | None = CURRENT) -> None:
        """Reports the schema of exactly these documents, as if they had been captured.

        `generation` may be an earlier one, or None for a schema that names none.
        """
        schema = specs.schema_of(
            [d | {"_meta": {"uuid": "", "op": "c", **d.get("_meta", {})}} for d in documents]
        )
        self.infer_schema(collection, schema, generation)

    def infer_schema(self, collection: str, schema: Json, generation: str | None = CURRENT) -> None:
        """Reports any schema."""
        if generation == CURRENT:
            generation = self.generation(collection)
        if generation:
            schema = schema | {"x-collection-generation-id": generation}
        self._report(
            """insert into inferred_schemas (collection_name, schema, flow_document)
               values (%s, %s, %s) on conflict (collection_name) do update
               set schema = excluded.schema, flow_document = excluded.flow_document""",
            collection,
            json.dumps(schema),
            json.dumps({"collection_name": collection, "schema": schema}),
        )

    def refresh_token(self, task: str, config: Json) -> None:
        """The running shard reports a new endpoint config, as after an OAuth refresh."""
        self._report(
            """insert into config_updates (catalog_name, build, ts, flow_document)
               values (%s, %s, %s, %s) on conflict (catalog_name)
               do update set (build, ts, flow_document)
                   = (excluded.build, excluded.ts, excluded.flow_document)""",
            *self._shard_event(task, "new credentials", {"config": config}),
        )

    def fail_shard(self, task: str) -> None:
        self._report(
            """insert into shard_failures (catalog_name, build, ts, flow_document)
               values (%s, %s, %s, %s)""",
            *self._shard_event(task, "shard failed", {"error": "out of disk"}),
        )

    def _shard_event(self, task: str, message: str, fields: Json) -> tuple[str, str, datetime, str]:
        build, now = self.plane.ran(task)[-1].build, datetime.now(UTC)
        shard = {"name": task, "keyBegin": "00000000", "rClockBegin": "00000000", "build": build}
        document = {"shard": shard, "ts": now.isoformat(), "message": message, "fields": fields}
        return task, build, now, json.dumps(document)

    def _report(self, statement: str, *parameters: object) -> None:
        with self.db.transaction():
            self.sql("set local role stats_loader")
            self.sql(statement, *parameters)

    # Controllers and time.

    def until(self, condition: Callable[[], object], what: str) -> None:
        start = time.monotonic()
        while not condition():
            waited = time.monotonic() - start
            if self.agent.died() or waited > self.patience:
                why = "the agent died" if self.agent.died() else f"{self.patience} s passed"
                log = self.agent.complaints()[-2:]
                raise Failure(f"{why} before {what}; tasks {self._busy()[:5]}; log {log}")
            time.sleep(0.01 if waited < 1 else 0.05)

    def _busy(self) -> list[str]:
        rows = self.sql(
            f"""select coalesce(catalog_name, 'a job of type ' || task_type) as name
                from internal.tasks left join live_specs on controller_task_id = task_id
                where task_type < {PARKED} and ({RUNNING} or wake_at <= now())"""
        )
        return [row.name for row in rows]

    def settle(self) -> None:
        """Waits until nothing runs or is due.

        A task wakes the next one before it ends, so one quiet snapshot is proof. A controller that
        is backing off counts as quiet: see errors() and elapse().
        """
        self.until(lambda: not self._busy(), "the controllers came to rest")

    def wake(self, name: str) -> None:
        self.sql(
            """select internal.send_to_task(controller_task_id, %s, %s)
               from live_specs where catalog_name = %s""",
            ZERO,
            json.dumps({"type": "manual_trigger", "user_id": SYSTEM_USER}),
            name,
        )

    @contextlib.contextmanager
    def parked(self, name: str) -> Iterator[None]:
        """The spec's controller does not start a run inside this block. Its messages wait."""
        move = """update internal.tasks set task_type = task_type + %s
                  from live_specs where task_id = controller_task_id and catalog_name = %s"""
        self.sql(move, PARKED, name)
        try:
            yield
        finally:
            self.sql(move, -PARKED, name)

    @contextlib.contextmanager
    def queued(self, draft: Draft, dry_run: bool = False) -> Iterator[Job]:
        """The draft is submitted, and the agent does not load it inside this block."""
        self.settle()
        self.agent.stop()
        job = draft.submit(dry_run)
        job.shift_task_type(PARKED)
        self.restart_agent()
        try:
            yield job
        finally:
            job.shift_task_type(-PARKED)

    def elapse(self, **duration: float) -> None:
        """Lets time pass for the agent, as in elapse(hours=3). It does not wait for what falls due.

        Back-offs, auto-discover (2 hours) and periodic touches (20 days) all follow. The clock of
        flowrules does not: use flowrules.set_grace() for that.
        """
        self.settle()
        self.until(lambda: self._move_back(timedelta(**duration)), "time could be moved")

    def _move_back(self, delta: timedelta) -> bool:
        """Makes all the agent's timestamps earlier, unless a task is running."""

        def earlier(match: re.Match[str]) -> str:
            return (datetime.fromisoformat(match[0]) - delta).isoformat()

        with self.db.transaction():
            tasks = self.sql(f"select {RUNNING} as running from internal.tasks for update")
            if any(task.running for task in tasks):
                return False
            self.sql("set local session_replication_role = replica")  # no trigger sees time pass
            for spec_id, status in self.sql(
                "select live_spec_id, status::text from controller_jobs"
            ):
                self.sql(
                    "update controller_jobs set status = %s where live_spec_id = %s",
                    TIMESTAMP.sub(earlier, status),
                    spec_id,
                )
            self.sql(
                "update live_specs set created_at = created_at - %s, updated_at = updated_at - %s",
                delta,
                delta,
            )
            self.sql("update publication_specs set published_at = published_at - %s", delta)
            self.sql("update internal.tasks set wake_at = wake_at - %s", delta)
            return True

    # What has happened.

    def generation(self, collection: str) -> str:
        """The id that each reset of the collection changes."""
        template = self.sql(
            "select journal_template_name from live_specs where catalog_name = %s", collection
        )[0]
        return str(template.journal_template_name).rpartition("/")[2]

    def commits(self, name: str) -> list[Any]:
        """Rows (spec, built, build): the spec as each transaction left it, oldest first."""
        return self.sql(
            "select spec, built, build from rig.commits where name = %s order by n", name
        )

    def builds(self, name: str) -> int:
        """How many builds of the spec have been committed."""
        return len({commit.build for commit in self.commits(name)})

    def status(self, name: str) -> Any:
        """The controller's status: its publications, activation, auto_discover and alerts."""
        return self.sql(
            """select status from controller_jobs join live_specs on id = live_spec_id
               where catalog_name = %s""",
            name,
        )[0].status

    def firing(self, name: str) -> list[str]:
        alerts = self.status(name).get("alerts", {})
        return [kind for kind, alert in alerts.items() if alert["state"] == "firing"]

    def errors(self) -> dict[str, str]:
        """The error of each failing controller, with those of its latest publication."""
        rows = self.sql(
            """select catalog_name, error, status #> '{publications,history,0,errors}' as details
               from controller_jobs join live_specs on id = live_spec_id where error is not null"""
        )
        return {
            name: " ".join([error, *(e["detail"] for e in details or [])])
            for name, error, details in rows
        }
