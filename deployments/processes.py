"""What differs between Windows and other systems."""

import subprocess
import sys
from typing import Any

if sys.platform == "win32":
    OWN_GROUP: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    OWN_GROUP: dict[str, Any] = {"start_new_session": True}
"""Arguments for `Popen` that keep Ctrl-C from reaching the child."""
