"""Starting and stopping a workspace's own Prefect server."""

import secrets
import subprocess
import sys
from pathlib import Path

from deployments.environment import LOOPBACK, NEUTRAL, private_environment
from deployments.processes import OWN_GROUP
from scheme.errors import TeachgradeError

SETTINGS = {
    # The recorder writes one batch as it stops, and drops the rest.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "100000",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "WARNING",
}


def read_password(home: Path) -> str:
    """The server's password, made on first use."""
    file = home / "password"
    file.touch(mode=0o600)
    if not file.read_text(encoding="utf-8").strip():
        file.write_text(f"teachgrade:{secrets.token_urlsafe(18)}\n", encoding="utf-8")
    return file.read_text(encoding="utf-8").strip()


class Server:
    def __init__(self, home: Path) -> None:
        self.log = home / "server.log"
        settings = SETTINGS | {
            "PREFECT_HOME": str(home),
            "PREFECT_SERVER_API_AUTH_STRING": read_password(home),
        }
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "deployments.server", "0", "api"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=NEUTRAL,
                env=private_environment(settings),
                **OWN_GROUP,
            )
        self.url = f"http://{LOOPBACK}:{int(self._next_line())}/api"
        self.ready = False

    def wait(self) -> None:
        if not self.ready:
            self._next_line()
            self.ready = True

    def stop(self) -> None:
        if not self.ready:
            self.process.kill()
        self.process.communicate()

    def _next_line(self) -> bytes:
        assert self.process.stdout
        if line := self.process.stdout.readline():
            return line
        raise TeachgradeError(f"the Prefect server did not start: see {self.log}")
