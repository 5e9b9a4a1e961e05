"""What a user can do and see: as role `authenticated`, as they would through PostgREST."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import psycopg

from rig import specs
from rig.errors import Failure
from rig.specs import Json

if TYPE_CHECKING:
    from rig.world import World

DATA_PLANE = "ops/dp/public/mock"
LIVE = "live"  # as expect_pub_id: the spec's last_pub_id now, or ZERO if it is not live
ZERO = "00:00:00:00:00:00:00:00"

Model = Json | str | None  # a text is stored byte for byte, and None deletes the spec


@dataclass
class Result:
    status: str  # the type of job_status, or `refused` if the insert itself failed
    errors: list[str]  # the details of draft_errors, or the refusal's SQLSTATE and message

    @property
    def ok(self) -> bool:
        return self.status == "success"

    def __str__(self) -> str:
        return f"{self.status}: {'; '.join(self.errors)}" if self.errors else self.status


@dataclass
class Live:
    """A row of live_specs. Two are equal only if nothing was published or built between them."""

    text: str
    built: Json
    last_pub_id: str
    last_build_id: str

    @property
    def model(self) -> Json:
        model: Json = json.loads(self.text)
        return model

    def selection(self) -> list[str]:
        """What `built_spec` selects in its first binding. Ask the data plane for what runs."""
        return specs.selected(self.built["bindings"][0])

    def backfill(self) -> int:
        """The counter of the model's first binding."""
        return int(self.model["bindings"][0].get("backfill", 0))


class User:
    def __init__(self, world: World, user_id: str) -> None:
        self.world, self.id = world, user_id
        self._db = world.connect("authenticator")

    def disconnect(self) -> None:
        self._db.close()

    def sql(self, query: str, *parameters: object) -> list[Any]:
        """One request, in a transaction of its own."""
        claims = json.dumps({"sub": self.id, "role": "authenticated"})
        with self._db.transaction():
            self._db.execute("set local role authenticated")
            self._db.execute("select set_config('request.jwt.claims', %s, true)", [claims])
            cursor = self._db.execute(query, parameters or None)
            return cursor.fetchall() if cursor.description else []

    def find(self, name: str) -> Live | None:
        rows = self.sql(
            """select spec::text, built_spec, last_pub_id, last_build_id
               from live_specs where catalog_name = %s""",
            name,
        )
        return Live(*rows[0]) if rows else None

    def live(self, name: str) -> Live:
        live = self.find(name)
        if live is None:
            raise Failure(f"the user sees no {name}")
        return live

    def model(self, name: str) -> Json:
        return self.live(name).model

    def history(self, name: str) -> list[Any]:
        """Rows (pub_id, user_id, detail, spec), oldest first."""
        return self.sql(
            """select h.pub_id, h.user_id::text, h.detail, h.spec
               from publication_specs h join live_specs l on l.id = h.live_spec_id
               where l.catalog_name = %s order by h.pub_id""",
            name,
        )

    def draft(
        self, models: Mapping[str, Model] | None = None, expect_pub_id: str | None = LIVE
    ) -> Draft:
        draft = Draft(
            self, self.sql("insert into drafts (detail) values ('a case') returning id")[0].id
        )
        for name, model in (models or {}).items():
            draft.put(name, model, expect_pub_id)
        return draft

    def publish(self, models: Mapping[str, Model]) -> Result:
        """As the dashboard saves."""
        return self.draft(models).publish()

    def push(self, models: Mapping[str, Model]) -> Result:
        """As flowctl publishes files that have no expectPubId."""
        return self.draft(models, expect_pub_id=None).publish()

    def reset_draft(self, *collections: str, capture: str | None = None) -> Draft:
        """With `capture`, the dashboard's dataflow reset, which also backfills those bindings."""
        draft = self.draft({name: self.model(name) | {"reset": True} for name in collections})
        if capture:
            draft.put(capture, specs.backfilled(self.model(capture), collections))
        return draft


@dataclass
class Draft:
    user: User
    id: str

    def put(self, name: str, model: Model, expect_pub_id: str | None = LIVE) -> None:
        if expect_pub_id == LIVE:
            live = self.user.find(name)
            expect_pub_id = live.last_pub_id if live else ZERO
        text = specs.compact(model) if isinstance(model, dict) else model
        self.user.sql(
            """insert into draft_specs (draft_id, catalog_name, spec_type, spec, expect_pub_id)
               values (%s, %s, %s, %s, %s) on conflict (draft_id, catalog_name) do update
               set spec_type = excluded.spec_type, spec = excluded.spec,
                   expect_pub_id = excluded.expect_pub_id""",
            self.id,
            name,
            text and specs.type_of(json.loads(text)),
            text,
            expect_pub_id,
        )

    def remove(self, name: str) -> None:
        self.user.sql(
            "delete from draft_specs where draft_id = %s and catalog_name = %s", self.id, name
        )

    def texts(self) -> dict[str, str]:
        return dict(
            self.user.sql(
                "select catalog_name, spec::text from draft_specs where draft_id = %s", self.id
            )
        )

    def model(self, name: str) -> Json:
        model: Json = json.loads(self.texts()[name])
        return model

    def submit(self, dry_run: bool = False, detail: str | None = None) -> Job:
        """Queues a publication, without waiting for it."""
        return Job(self, "publications", dry_run=dry_run, detail=detail)

    def publish(self, detail: str | None = None) -> Result:
        return self.submit(detail=detail).wait()

    def dry_run(self) -> Result:
        return self.submit(dry_run=True).wait()

    def discover(
        self,
        capture: str,
        image: str | None = None,
        config: Json | None = None,
        update_only: bool = False,
    ) -> Result:
        """The image and the config default to those of the drafted capture, else the live one."""
        if image is None or config is None:
            model = self.model(capture) if capture in self.texts() else self.user.model(capture)
            image = image or model["endpoint"]["connector"]["image"].removesuffix(specs.TAG)
            config = specs.config(model) if config is None else config
        tag = self.user.sql(
            """select t.id from connector_tags t join connectors c on c.id = t.connector_id
               where c.image_name = %s and t.image_tag = %s""",
            image,
            specs.TAG,
        )[0]
        return Job(
            self,
            "discovers",
            capture_name=capture,
            connector_tag_id=tag.id,
            endpoint_config=specs.compact(config),
            update_only=update_only,
        ).wait()


class Job:
    """A row of `publications` or `discovers`."""

    def __init__(self, draft: Draft, table: str, **values: object) -> None:
        self._draft, self._table = draft, table
        self._refusal: str | None = None
        values |= {"draft_id": draft.id, "data_plane_name": DATA_PLANE}
        columns, places = ", ".join(values), ", ".join(["%s"] * len(values))
        insert = f"insert into {table} ({columns}) values ({places}) returning id"
        try:
            self._id = draft.user.sql(insert, *values.values())[0].id
        except psycopg.DatabaseError as error:
            if not error.sqlstate:
                raise
            self._refusal = f"{error.sqlstate} {error.diag.message_primary}"

    def shift_task_type(self, by: int) -> None:
        """The agent takes no task of a type that it does not know."""
        move = "update internal.tasks set task_type = task_type + %s where task_id = %s"
        self._draft.user.world.sql(move, by, self._id)

    def wait(self) -> Result:
        if self._refusal:
            return Result("refused", [self._refusal])
        user = self._draft.user
        # The task outlives the status: it goes on to delete the draft.
        user.world.until(
            lambda: not user.world.sql("select 1 from internal.tasks where task_id = %s", self._id),
            f"the end of a job in {self._table}",
        )
        job = user.sql(f"select job_status from {self._table} where id = %s", self._id)[0]
        errors = user.sql("select detail from draft_errors where draft_id = %s", self._draft.id)
        return Result(job.job_status["type"], [error.detail for error in errors])
