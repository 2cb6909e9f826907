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
