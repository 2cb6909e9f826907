"""Which Prefect server a command uses: the institution's, that of a running `serve`, or one of its own."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import HttpUrl, ValidationError

from deployments.launch import OwnServer, read_password
from scheme.errors import InputError, Problem, TeachgradeError
from store.workspace import Workspace

CREDENTIALS = {
    "TEACHGRADE_PREFECT_AUTH": "PREFECT_API_AUTH_STRING",
    "TEACHGRADE_PREFECT_KEY": "PREFECT_API_KEY",
}
"""For an institution's server: our environment variables, and Prefect's names for them."""


@dataclass(frozen=True)
class Connection:
    home: Path
    url: str
    credentials: dict[str, str]
    beside_serve: bool
    own: OwnServer | None = None
    shared_by: Path | None = None
    """This workspace's folder, if the server may hold the runs of others too."""

    @property
    def settings(self) -> dict[str, str]:
        return {"PREFECT_HOME": str(self.home), "PREFECT_API_URL": self.url} | self.credentials

    def wait_until_ready(self) -> None:
        if self.own:
            self.own.wait_until_ready()

    @contextmanager
    def plain_errors(self) -> Iterator[None]:
        """Turn a failure to talk to the server into a message."""
        import httpx

        try:
            yield
        except httpx.HTTPError as error:
            status = error.response.status_code if isinstance(error, httpx.HTTPStatusError) else None
            cause = f"the Prefect server at {self.url} " + (
                f"answers {status}" if status else "does not answer"
            )
            if not self.shared_by:
                raise TeachgradeError(f"{cause}. Is the disk full? See {self.home / 'server.log'}") from error
            if status in (401, 403):
                remedy = (
                    "Put its user:password in TEACHGRADE_PREFECT_AUTH, or its key in TEACHGRADE_PREFECT_KEY."
                )
                raise InputError(
                    Problem("", f"the Prefect server at {self.url} refuses us", remedy)
                ) from error
            raise TeachgradeError(
                f"{cause}. Is that its API's address, which usually ends in /api?"
            ) from error


@contextmanager
def connect(workspace: Workspace, prefect_url: str | None, port: int | None) -> Iterator[Connection]:
    """With a `port`, be the workspace's `serve`, whose server later commands use."""
    home = workspace.private("prefect").resolve()
    serving, address = FileLock(home / "serve.lock"), home / "address"
    try:
        serving.acquire(blocking=False)
    except Timeout:
        if port is not None:
            raise InputError(Problem("", "`teachgrade serve` is already running in this workspace")) from None
    beside_serve = not serving.is_locked
    if port is None:
        serving.release()
    else:
        address.unlink(missing_ok=True)

    own = None
    try:
        if prefect_url:
            credentials = {
                theirs: os.environ[ours] for ours, theirs in CREDENTIALS.items() if os.environ.get(ours)
            }
            yield Connection(
                home, _checked(prefect_url), credentials, beside_serve, shared_by=workspace.root.resolve()
            )
            return
        credentials = {"PREFECT_API_AUTH_STRING": read_password(home)}
        if beside_serve and address.exists():
            yield Connection(home, address.read_text(encoding="utf-8"), credentials, beside_serve)
            return
        own = OwnServer(home, port)
        if port is None:
            credentials["PREFECT_CLIENT_CSRF_SUPPORT_ENABLED"] = "false"
        else:
            address.write_text(own.url, encoding="utf-8")
        yield Connection(home, own.url, credentials, beside_serve=False, own=own)
    finally:
        serving.release()
        if own:
            own.stop()


def _checked(url: str) -> str:
    if "@" in url:
        remedy = "Other users can read a command line. Put it in TEACHGRADE_PREFECT_AUTH."
        raise InputError(Problem("", "--prefect-url must not hold a password", remedy))
    try:
        return str(HttpUrl(url)).rstrip("/")
    except ValidationError:
        cause = "--prefect-url is an address such as https://prefect.example.edu/api"
        raise InputError(Problem("", cause)) from None
