"""Starting and stopping a workspace's own Prefect server."""

import secrets
import subprocess
import sys
from pathlib import Path

from deployments.environment import LOOPBACK, NEUTRAL, private_environment
from deployments.processes import OWN_GROUP
from scheme.errors import TeachgradeError

ALWAYS = {
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "WARNING",
    # As it stops, the recorder writes one batch and drops the rest.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "100000",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
}
FOR_A_COMMAND = {
    "PREFECT_SERVER_UI_ENABLED": "false",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
    "PREFECT_SERVER_EVENTS_STREAM_OUT_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED": "false",
}
FOR_SERVE = {
    "PREFECT_SERVER_API_CSRF_PROTECTION_ENABLED": "true",
    "PREFECT_SERVER_UI_API_URL": "/api",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "1000",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL": "1",
    # So that the UI always shows the next end of term.
    "PREFECT_SERVER_SERVICES_SCHEDULER_MAX_SCHEDULED_TIME": "P370D",
}


def read_password(home: Path) -> str:
    """The password of the server in this folder, made on first use."""
    file = home / "password"
    file.touch(mode=0o600)
    if not file.read_text(encoding="utf-8").strip():
        file.write_text(f"teachgrade:{secrets.token_urlsafe(18)}\n", encoding="utf-8")
    return file.read_text(encoding="utf-8").strip()


class OwnServer:
    """A server that starts in the background. Given a port, it has the UI and the scheduler too."""

    def __init__(self, home: Path, port: int | None = None) -> None:
        settings = ALWAYS | (FOR_A_COMMAND if port is None else FOR_SERVE)
        settings["PREFECT_HOME"] = str(home)
        settings["PREFECT_SERVER_UI_STATIC_DIRECTORY"] = str(home / "ui")
        settings["PREFECT_SERVER_API_AUTH_STRING"] = read_password(home)
        self._log = home / "server.log"
        with self._log.open("wb") as log:
            self._process: subprocess.Popen[bytes] = subprocess.Popen(
                [sys.executable, "-m", "deployments.server", str(port or 0)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=NEUTRAL,
                env=private_environment(settings),
                **OWN_GROUP,  # it must outlive Ctrl-C, to record it
            )
        self.url = f"http://{LOOPBACK}:{int(self._next_line())}/api"

    def wait_until_ready(self) -> None:
        self._next_line()

    def stop(self) -> None:
        """Return when the server has written all that it was sent, and is gone."""
        self._process.communicate()

    def _next_line(self) -> bytes:
        assert self._process.stdout
        if line := self._process.stdout.readline():
            return line
        self.stop()
        cause = self._log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
        cause = f"the Prefect server did not start: {cause or 'is the disk full?'} ({self._log})"
        if "sqlite3.DatabaseError" in cause:
            cause += ". Delete prefect.db beside that log: it holds the UI's history, and no grade."
        raise TeachgradeError(cause)
