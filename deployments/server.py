"""The process of a workspace's Prefect server. `deployments.launch` starts it.

It prints its port, and then an empty line once it is ready. It stops when its standard input closes,
which also happens if its parent is killed.
"""

import asyncio
import gc
import os
import socket
import sys
from pathlib import Path

from filelock import FileLock

from deployments.environment import LOOPBACK


async def serve(listener: socket.socket, with_ui: bool) -> None:
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=not with_ui)
    server = uvicorn.Server(uvicorn.Config(app, lifespan="off", log_config=None, access_log=False))
    async with app.router.lifespan_context(app):
        gc.freeze()
        gc.enable()
        serving = asyncio.create_task(server.serve([listener]))
        print(flush=True)
        await asyncio.to_thread(sys.stdin.read)
        server.should_exit = True
        await serving


def main(port: int, with_ui: bool) -> None:
    gc.disable()
    listener = socket.create_server((LOOPBACK, port))
    print(listener.getsockname()[1], flush=True)
    with FileLock(Path(os.environ["PREFECT_HOME"]) / "server.lock"):
        asyncio.run(serve(listener, with_ui))
        os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2] == "ui")
