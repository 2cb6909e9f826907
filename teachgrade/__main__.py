"""`python -m teachgrade`."""

import sys

if not sys.flags.safe_path:
    del sys.path[0]  # the current folder, whose own `tasks.py` or `flows/` would hide ours

from teachgrade.cli import main

sys.exit(main())
