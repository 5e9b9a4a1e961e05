"""A throwaway PostgreSQL on loopback, for Flow's real connector to write to."""

import contextlib
import itertools
import os
import secrets
import socket
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg

from rig.host import run_program
from rig.plane.program import Program
from rig.specs import Json

CONNECTOR = "materialize-postgres"
LOOPBACK, ROLE = "127.0.0.1", "warehouse"


@dataclass
class Destination:
    """One case's database, and the connector for it."""

    program: Program
    config: Json  # of a materialization's endpoint
    db: psycopg.Connection[Any]

    def sql(self, query: str) -> list[tuple[Any, ...]]:
        cursor = self.db.execute(query)
        return cursor.fetchall() if cursor.description else []


def _free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


class Destinations:
    """The server starts with the first database, and runs until close()."""

    def __init__(self, connectors: Path) -> None:
        self._program = Program(connectors / CONNECTOR)
        self._data = Path(os.environ["PGHOST"], "destination")  # where the server's user may write
        self._password = secrets.token_hex()  # as any user of the machine can reach the port
        self._port = 0
        self._numbers = itertools.count(1)

    def _control(self, *arguments: str) -> None:
        run_program("server", "run", "pg_ctl", "--wait", f"--pgdata={self._data}", *arguments)

    def _start(self) -> None:
        run_program(
            *("server", "run", "initdb", "--no-sync", "--no-locale", "--encoding=UTF8"),
            *(f"--username={ROLE}", "--auth-local=trust", "--auth-host=scram-sha-256"),
            f"--pgdata={self._data}",
        )
        self._port = _free_port()
        options = f"-F -h {LOOPBACK} -p {self._port} -k {self._data}"
        self._control("start", f"--log={self._data}/server.log", f"--options={options}")
        self._administer(f"alter role {ROLE} password '{self._password}'")

    def _connect(self, database: str) -> psycopg.Connection[Any]:
        return psycopg.connect(
            host=str(self._data), port=self._port, user=ROLE, dbname=database, autocommit=True
        )

    def _administer(self, statement: str) -> None:
        with self._connect("postgres") as db:
            db.execute(statement)

    @contextlib.contextmanager
    def open(self) -> Iterator[Destination]:
        if not self._port:
            self._start()
        name = f"case_{next(self._numbers)}"
        self._administer(f"create database {name}")
        config = {
            "address": f"{LOOPBACK}:{self._port}",
            "user": ROLE,
            "password": self._password,
            "database": name,
        }
        with self._connect(name) as db:
            yield Destination(self._program, config, db)

    def close(self) -> None:
        if (self._data / "postmaster.pid").exists():
            self._control("stop", "--mode=immediate")
