"""Task runs and logs travel to the server in the background."""

from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker


def send_records() -> None:
    """Wait until the server has all of this process's."""
    EventsWorker.drain_all(timeout=30)
    APILogWorker.drain_all(timeout=30)
