"""Loads Flow's real schema into the cluster of test/tools/cluster, and gives each case a copy."""

import contextlib
import itertools
import os
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import psycopg
from psycopg.rows import namedtuple_row

from rig.agent import Agent
from rig.errors import Failure, SetupError
from rig.log import Log
from rig.plane.server import DataPlane
from rig.provision import provision
from rig.world import OPERATOR, Connection, World

SQL = Path(__file__).parent / "sql"
OWNER = "postgres"  # owns Flow's tables and is the agent's role; as on Supabase, not a superuser
TEMPLATE = "flow"


def _url(database: str, role: str) -> str:
    socket = f"host={os.environ['PGHOST']}&port={os.environ['PGPORT']}"
    return f"postgres:///{database}?{socket}&user={role}"


def _connect(database: str, role: str) -> Connection:
    return psycopg.connect(_url(database, role), autocommit=True, row_factory=namedtuple_row)


def _administer(*statements: str, role: str = OPERATOR) -> None:
    with _connect("postgres", role) as db:
        for statement in statements:
            db.execute(statement)


def run_program(*command: str) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise SetupError(f"{command[0]} failed\n{done.stderr[-2000:]}")


class Host:
    def __init__(self, source: Path, agent: Path, stock: bool) -> None:
        self._source, self._agent, self._stock = source, agent, stock
        self._numbers = itertools.count(1)
        self._crashes = 0

    def prepare(self) -> None:
        """Makes the database that each case's is copied from."""
        # Flow's migrations name the role postgres, and the bootstrap role must stay a superuser.
        _administer(f"create role {OPERATOR} login superuser", role="postgres")
        _administer(
            "alter role postgres rename to bootstrap",
            f"create role {OWNER} login superuser",
            f"create database {TEMPLATE} owner {OWNER}",
        )
        self._migrate()
        _administer(
            f"grant anon, authenticated, service_role to {OWNER}",
            f"alter role {OWNER} nosuperuser bypassrls",
        )
        try:
            with self._open(TEMPLATE) as world:
                provision(world)
        except Failure as error:
            raise SetupError(f"the host could not be set up: {error}") from error

    def _migrate(self) -> None:
        # Only the migrations need pg_cron, whose worker would keep the template from being copied.
        _administer("alter system set shared_preload_libraries = pg_cron")
        run_program("server", "restart")
        migrations = sorted((self._source / "supabase" / "migrations").glob("*.sql"))
        files = [SQL / "supabase.sql", *migrations, SQL / "platform.sql", SQL / "commits.sql"]
        steps = [step for file in files for step in (f"--file={file}", "--command=reset all")]
        run_program("psql", "--quiet", "--set=ON_ERROR_STOP=1", _url(TEMPLATE, OWNER), *steps)
        _administer("alter system reset all")
        run_program("server", "restart")

    @contextlib.contextmanager
    def world(self) -> Iterator[World]:
        """A new database, with a data plane and an agent of its own."""
        name = f"case_{next(self._numbers)}"
        _administer(f"create database {name} template {TEMPLATE} owner {OWNER} strategy file_copy")
        with self._open(name) as world:
            yield world
        with contextlib.suppress(psycopg.OperationalError):  # the server has crashed
            _administer(f"drop database {name} with (force)")

    def recover(self) -> list[str]:
        """Restarts the server if it has crashed since the last call. Returns what its log said."""
        listed = subprocess.run(["server", "crashes"], stdout=subprocess.PIPE, text=True)
        crashes = listed.stdout.splitlines()[self._crashes :]
        self._crashes += len(crashes)
        if crashes:
            run_program("server", "restart", "immediate")
        return crashes

    @contextlib.contextmanager
    def _open(self, database: str) -> Iterator[World]:
        directory = Path(os.environ["CLUSTER_DIR"], database)
        builds = directory / "builds"
        builds.mkdir(parents=True)
        with contextlib.ExitStack() as stack:
            stack.callback(shutil.rmtree, directory, ignore_errors=True)
            plane = stack.enter_context(contextlib.closing(DataPlane(builds)))
            agent = Agent(self._agent, directory, _url(database, OWNER), builds)
            world = World(
                lambda role: stack.enter_context(contextlib.closing(_connect(database, role))),
                plane,
                agent,
                Log(Path(os.environ["CLUSTER_LOG"])),
                self._stock,
            )
            world.sql(
                "update data_planes set broker_address = %s, reactor_address = %s",
                plane.address,
                plane.address,
            )
            stack.callback(agent.stop)
            agent.start()
            yield world
