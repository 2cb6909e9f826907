"""Prefect flows: wiring only, readable as the DAG."""
