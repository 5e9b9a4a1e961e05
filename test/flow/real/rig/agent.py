"""Runs Flow's real agent, with nothing in reach but its database and the mock data plane."""

import ssl
import subprocess
import threading
import time
from pathlib import Path

import psutil

from rig.errors import SetupError
from rig.log import Log

LOOPBACK = ("127.0.0.1", "::1")
STARTUP_SECONDS = 60


class Agent:
    def __init__(self, program: Path, directory: Path, database_url: str, builds: Path) -> None:
        self._directory = directory
        self._process: subprocess.Popen[bytes] | None = None
        self._stopping = threading.Lock()  # another thread must not take a stop for a death
        (directory / "agent.log").touch()
        self.log = Log(directory / "agent.log")

        # Its whole PATH. It stores builds with cp, and looks for sops even when it has nothing to
        # decrypt. There is no docker, gsutil or flowctl for it to find.
        programs = directory / "bin"
        programs.mkdir()
        (programs / "cp").symlink_to("/bin/cp")
        (programs / "sops").symlink_to("/bin/false")

        # It parses all trusted roots at each dial, even of plain HTTP, and refuses to have none.
        roots = directory / "roots.pem"
        roots.write_text(
            ssl.DER_cert_to_PEM_cert(ssl.create_default_context().get_ca_certs(binary_form=True)[0])
        )

        self._environment = {
            "PATH": str(programs),
            "HOME": str(directory),
            "TMPDIR": str(directory),
            "SSL_CERT_FILE": str(roots),
            "SSL_CERT_DIR": str(programs),
            "CONTROL_PLANE_JWT_SECRET": "unused",
            "RUST_LOG": "info",
            "NO_COLOR": "1",
        }
        self._command = [
            str(program),
            f"--database={database_url}",
            f"--builds-root={builds.as_uri()}/",
            f"--bin-dir={programs}",
            "--api-port=0",
            "--log-format=text",
            "--dequeue-interval=20ms",
            "--heartbeat-timeout=20s",
        ]

    def start(self, controller_jobs: int = 6) -> None:
        with self.log.path.open("ab") as log:
            self._process = subprocess.Popen(
                [*self._command, f"--controller-max-jobs={controller_jobs}"],
                env=self._environment,
                cwd=self._directory,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        for address in self._listening_addresses(self._process.pid):
            if address not in LOOPBACK:
                self.stop()
                raise SetupError(
                    f"the agent listens on {address}: supply one that binds its API to 127.0.0.1"
                )

    def _listening_addresses(self, pid: int) -> list[str]:
        """Waits for the API's socket, which the agent binds before it does anything else."""
        deadline = time.monotonic() + STARTUP_SECONDS
        while not self.died() and time.monotonic() < deadline:
            sockets = psutil.Process(pid).net_connections("tcp")
            if addresses := [s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN]:
                return addresses
            time.sleep(0.005)
        raise SetupError(f"the agent did not start\n{self.log.read()[-2000:]}")

    def stop(self) -> None:
        """Kills it. What it was running is dequeued again only after the heartbeat timeout."""
        with self._stopping:
            if self._process:
                self._process.kill()
                self._process.wait()
                self._process = None

    def died(self) -> bool:
        with self._stopping:
            return self._process is not None and self._process.poll() is not None

    def complaints(self) -> list[str]:
        return self.log.lines_with(" WARN ", " ERROR ", "Error: ")

    def panics(self) -> list[str]:
        return self.log.lines_with("panicked")
