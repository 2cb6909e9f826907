"""Every command and a deployment, as whole processes, beside an empty stock Prefect flow."""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import TEACHGRADE, Cost, measure, repeated, watch
from benchmarks.samples import print_table
from store.workspace import Workspace
from teachgrade.campus.design import Campus
from teachgrade.campus.simulate import write_campus

TERM = "2025-fall"
TIMES = 3
EMPTY_FLOW = "import great_expectations, prefect; prefect.flow(lambda: None, name='empty')()"
BARE_READ = (
    "import pandas, pathlib, sys; [pandas.read_csv(f) for f in pathlib.Path(sys.argv[1]).rglob('*.csv')]"
)
CHECK_IMPORTS = "import pandas, prefect.tasks, great_expectations"

Row = list[str]


def row(work: str, cost: Cost, limit: float | None = None, target: str = "") -> Row:
    verdict = f"{target}, {limit:.1f} s: {'met' if cost.seconds <= limit else 'missed'}" if limit else ""
    return [work, f"{cost.seconds:.2f}", f"{cost.gibibytes:.2f}", verdict.removeprefix(", ")]


def campus(folder: Path, classes: int, terms: tuple[str, ...] = (TERM,)) -> Path:
    """About 50 answers a class, over eight channels."""
    write_campus(
        Campus(classes=classes, terms=terms, class_size=25, seed=901), folder / f"{classes}x{len(terms)}"
    )
    return folder / f"{classes}x{len(terms)}"


def command(workspace: Path, *arguments: str | Path, times: int = TIMES, fresh: bool = False) -> Cost:
    """With `fresh`, each attempt starts without results, cache or Prefect database."""

    def attempt() -> Cost:
        for state in ("results", ".teachgrade") if fresh else ():
            shutil.rmtree(workspace / state, ignore_errors=True)
        return measure([TEACHGRADE, *arguments, "--workspace", workspace])

    return repeated(times, attempt)


def python(code: str, *arguments: Path, **settings: str) -> Cost:
    quiet = {
        "DO_NOT_TRACK": "1",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "GX_ANALYTICS_ENABLED": "false",
    }
    return repeated(
        TIMES, lambda: measure([sys.executable, "-c", code, *arguments], os.environ | quiet | settings)
    )


def runs(folder: Path) -> Iterator[Row]:
    empty = python(EMPTY_FLOW, PREFECT_HOME=str(folder / "stock"))  # the median is of a database that exists
    yield row("An empty stock flow that imports Great Expectations", empty)
    yield row("`--help`", repeated(5, lambda: measure([TEACHGRADE, "--help"])), 0.3)
    small = campus(folder, 2000)
    yield row(
        "`run`, 2,000 classes", command(small, "run", TERM, fresh=True), empty.seconds, "the empty flow"
    )
    yield row("`run` again, unchanged", command(small, "run", TERM))
    yield row("The `grade-term` deployment, 2,000 classes", deployment(small))

    large = campus(folder, 20_000)
    million = command(large, "run", TERM, fresh=True)
    yield row("`run`, 20,000 classes, a million answers", million, 2.5 * empty.seconds, "2.5 empty flows")
    yield row("`explain` there", command(large, "explain", TERM, "C10000"), 1.5)
    reading = python(BARE_READ, large / "data").seconds - python("import pandas").seconds
    allowance = 10 * reading + python(CHECK_IMPORTS).seconds
    yield row("`check` there", command(large, "check"), allowance, "10 × `read_csv` + imports")
    (large / "scheme.toml").unlink()
    yield row("`init` there", measure([TEACHGRADE, "init", large]))
    huge = command(campus(folder, 200_000), "run", TERM, times=1, fresh=True)
    yield row("`run`, 200,000 classes", huge, 10 * million.seconds, "10 × the million")

    staffed = campus(folder, 5200)  # of whose teachers 2,000 teach in any one term
    run = command(staffed, "run", TERM, times=1, fresh=True)
    export = command(staffed, "export", TERM, folder / "pages", times=1)
    yield row("`export`, over 2,000 teachers", export, 2 * run.seconds, "two runs")


def backfills(folder: Path) -> Iterator[Row]:
    one = campus(folder, 600)
    single = command(one, "run", TERM, fresh=True)
    yield row("`run`, 600 classes", single)
    yield row("`compare` there", command(one, "compare", TERM, times=1))
    terms = tuple(f"{2008 + half // 2}-{1 + half % 2}" for half in range(36))
    many = campus(folder, 600, terms)
    yield row("`backfill`, 9 such terms", command(many, "backfill", "--to", terms[8], times=1, fresh=True))
    whole = command(many, "backfill", times=1, fresh=True)
    yield row("`backfill`, 36 such terms", whole)
    further = whole._replace(seconds=(whole.seconds - single.seconds) / 35)
    yield row("Each further term", further, single.seconds / 4, "a quarter of a run")
    yield row("`backfill` again, unchanged", command(many, "backfill"), single.seconds, "one run")


def deployment(workspace: Path) -> Cost:
    """From the trigger until the grades are published, with `serve` already up."""
    from prefect.client.base import PrefectHttpxSyncClient

    shutil.rmtree(workspace / "results")
    shutil.rmtree(workspace / ".teachgrade" / "cache")
    arguments = [TEACHGRADE, "serve", "--port", "0", "--workspace", str(workspace)]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as serve:
        try:
            welcome = "".join(takewhile(lambda line: "Ctrl-C" not in line, serve.stdout or ()))
            address, password = re.findall(r"(?:UI|Password): +(\S+)", welcome)
            with PrefectHttpxSyncClient(
                auth=tuple(password.split(":")), enable_csrf_support=True, base_url=f"{address}/api"
            ) as api:
                key = api.get("/deployments/name/grade-term/grade-term").json()["id"]
                api.post(f"/deployments/{key}/create_flow_run", json={"parameters": {"term": TERM}})
            return watch(serve.pid, Workspace(workspace).grades_file(TERM).exists)
        finally:
            serve.send_signal(signal.SIGINT)


def main() -> None:
    with TemporaryDirectory() as folder:
        for rows in (runs, backfills):
            print_table(["Work", "Seconds", "Peak GiB", "Target"], rows(Path(folder)))


if __name__ == "__main__":
    main()
