"""What a flow is doing, for whoever listens. The command line shows it."""

import logging

progress = logging.getLogger("teachgrade.progress")
progress.setLevel(logging.INFO)
progress.propagate = False
