"""The flows, as the process of a deployment's run imports them.

A full garbage collection over all that they import takes half a second. It would come several times a run,
and a request to cancel that arrives during one can be lost.
"""

import gc

gc.disable()

from flows.backfill import backfill  # noqa: E402
from flows.grade import grade_term  # noqa: E402
from flows.scheduled import end_of_term  # noqa: E402

gc.freeze()
gc.enable()

__all__ = ["backfill", "end_of_term", "grade_term"]
