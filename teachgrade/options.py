"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

HERE = Path()

WorkspaceOption = Annotated[
    Path,
    Parameter(name=["--workspace", "-w"], env_var="TEACHGRADE_WORKSPACE", help="The workspace's folder."),
]
JsonOption = Annotated[bool, Parameter(name="--json", negative="", help="Print JSON.")]
PrefectUrlOption = Annotated[
    str | None,
    Parameter(
        name="--prefect-url",
        env_var="TEACHGRADE_PREFECT_URL",
        help="The API of your institution's Prefect server, to use in place of the workspace's own. "
        "Its password goes in TEACHGRADE_PREFECT_AUTH.",
    ),
]
DaskOption = Annotated[
    str | None,
    Parameter(
        name="--dask", env_var="TEACHGRADE_DASK", help="Train on Dask: a scheduler's address, or 'local'."
    ),
]
