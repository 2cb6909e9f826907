"""Schedules, and the settings and life cycle of the Prefect server."""
