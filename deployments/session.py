"""A command's connection to Prefect. Importing this module does not import Prefect."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import ParamSpec, TypeVar

from filelock import FileLock

from deployments.environment import keep_private
from deployments.launch import Server, read_password
from store.workspace import Workspace

P = ParamSpec("P")
R = TypeVar("R")


@dataclass
class Session:
    server: Server

    def run(self, flow: Callable[P, R], /, *args: P.args, **parameters: P.kwargs) -> R:
        """Wait for the server, and return the flow's value or raise what it raised."""
        self.server.wait()
        return flow(*args, **parameters)


@contextmanager
def open_session(
    workspace: Workspace, prefect_url: str | None = None, dask: str | None = None
) -> Iterator[Session]:
    """Start the server in the background. Import flows inside the block, while it starts."""
    home = workspace.private("prefect").resolve()
    with ExitStack() as stack:
        stack.enter_context(FileLock(home / "command.lock"))
        server = Server(home)
        stack.callback(server.stop)
        keep_private(
            {
                "PREFECT_HOME": str(home),
                "PREFECT_API_URL": server.url,
                "PREFECT_API_AUTH_STRING": read_password(home),
            }
        )
        from flows.pipeline import send_records

        stack.callback(send_records)
        yield Session(server)
