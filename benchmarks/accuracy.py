"""Accuracy against off-the-shelf learners, coverage of the intervals, and what cleaning removes.

Every figure is from classes whose expert score the model never saw.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.samples import print_table
from deployments.environment import keep_private
from networks.hierarchy.evidence import Evidence
from networks.hierarchy.learning import learn
from networks.hierarchy.lessons import gather
from networks.hierarchy.model import Model, Scores
from networks.rivals.catalogue import peers
from networks.rivals.comparison import cross_predict
from networks.threads import one_blas_thread
from scheme.arrays import Bools, Floats
from scheme.prepared import PreparedTerm
from store.cache import CacheEntry
from store.sources import find_files
from store.workspace import Workspace
from teachgrade.campus.design import Campus
from teachgrade.campus.simulate import SimulatedTerm, simulate, write_campus

TERM = "2025-fall"
SEEDS = range(501, 506)
REAL_DATA = Path(__file__).parents[2] / "shared" / "data"

CAREFUL = Campus(straight_liners=0, random_tickers=0)
CROSSED = {
    "Ordinary": Campus(classes=600),
    "Small, 15% careless": Campus(classes=200, straight_liners=0.1, random_tickers=0.05, bias=0.5),
    "Ceiling, straight-liners": Campus(
        classes=1000, ceiling=0.6, straight_liners=0.1, random_tickers=0, bias=0.5
    ),
    "Nonlinear, random tickers": Campus(classes=2000, weakest_link=1, facet_spread=0.8, random_tickers=0.1),
    "Strong leniency": Campus(classes=600, leniency=1.5, bias=0.5),
    "One visitor a class": Campus(classes=600, visitors=(1, 1)),
}
UNBIASED = {
    name: replace(CROSSED[name], bias=0)
    for name in ("Ordinary", "Nonlinear, random tickers", "One visitor a class")
}
OTHERS = {
    "Raters nested in departments": Campus(classes=600, nested=True),
    "No ids, no leniency": replace(CAREFUL, classes=600, rater_ids=False, leniency=0),
    "Students only, no ids": replace(CAREFUL, classes=300, rater_ids=False, channels=("student",)),
}
CLEANING = {
    "Ordinary": Campus(),
    "12% straight-liners": Campus(straight_liners=0.12, random_tickers=0),
    "12% random tickers": Campus(straight_liners=0, random_tickers=0.12),
    "Ordinary, no ids": Campus(rater_ids=False),
    "Nobody careless": CAREFUL,
    "Nobody careless, no ids": replace(CAREFUL, rater_ids=False),
    "Nobody careless, a ceiling of all-5s": replace(CAREFUL, ceiling=1.4),
}


@dataclass(frozen=True)
class Trial:
    simulated: SimulatedTerm
    term: PreparedTerm

    @classmethod
    def of(cls, campus: Campus, seed: int) -> "Trial":
        campus = replace(campus, seed=seed, terms=(TERM,))
        with TemporaryDirectory() as folder:
            write_campus(campus, Path(folder))
            return cls(next(simulate(campus)), _prepared(Path(folder), TERM))

    @property
    def unseen(self) -> Bools:
        return self.term.gradable & self.term.expert_scores["expert_score"].isna().to_numpy()

    def rmse(self, scores: Floats) -> float:
        return _rmse((scores - self.simulated.truth["quality"].to_numpy())[self.unseen])

    def ours(self) -> tuple[Model, Scores]:
        model = learn(gather(self.term, []), self.term.provenance.scheme).model
        assert model is not None
        evidence = {channel: Evidence.of(ratings) for channel, ratings in self.term.ratings.items()}
        return model, model.score(model.readings(evidence))


def _prepared(folder: Path, term: str) -> PreparedTerm:
    from flows.prepare import prepare

    return prepare(CacheEntry.of(find_files(Workspace(folder), term)))[0]


def _rmse(misses: Floats) -> float:
    """In points of 100."""
    return 100 * float(np.sqrt(np.mean(misses**2)))


def _plain_means(term: PreparedTerm) -> Floats:
    return np.hstack([ratings.raw_means for ratings in term.ratings.values()])


def _measure(campus: Campus, seed: int) -> dict[str, float]:
    trial = Trial.of(campus, seed)
    X, expert = _plain_means(trial.term), trial.term.expert_scores["expert_score"].to_numpy()
    seen = trial.term.gradable & ~trial.unseen
    figures = {name: trial.rmse(peer.fit(X[seen], expert[seen]).predict(X)) for name, peer in peers().items()}
    model, scores = trial.ours()
    figures["ours"] = trial.rmse(scores.score)

    # The same classes with flawless raters and experts: the error that is not theirs to cause.
    flawless = replace(campus, leniency=0, straight_liners=0, random_tickers=0, expert_noise=0)
    ideal = Trial.of(flawless, seed)
    figures["floor"] = ideal.rmse(ideal.ours()[1].score)

    if model.expert_spread:  # under the weights, an interval does not speak of experts
        miss = np.abs(trial.simulated.truth["expert"].to_numpy() - scores.score)
        covered = (miss <= model.shape.half_width(scores.spread))[trial.unseen]
        answers = np.sum([ratings.raters for ratings in trial.term.ratings.values()], axis=0)[trial.unseen]
        figures |= {"covered": covered.mean(), "thin": covered[answers <= np.quantile(answers, 1 / 3)].mean()}
    return figures


def _campus_rows(campuses: dict[str, Campus]) -> Iterator[list[str]]:
    for name, campus in campuses.items():
        runs = pd.DataFrame([_measure(campus, seed) for seed in SEEDS])
        mean = runs.reindex(columns=[*peers(), "ours", "floor", "covered", "thin"]).mean()
        best = mean[list(peers())].min()
        yield [
            f"{name}, {campus.classes:,}",
            *(f"{mean[column]:.2f}" for column in [*peers(), "ours"]),
            *(f"{(mean[column] / best) ** 2:.2f}" for column in ("ours", "floor")),
            f"{runs['covered'].count() if 'covered' in runs else 0} of {len(runs)}",
            f"{mean['covered']:.1%}, {mean['thin']:.1%}" if "covered" in runs else "",
        ]


def _cleaning_rows() -> Iterator[list[str]]:
    for name, campus in CLEANING.items():
        trials = [Trial.of(replace(campus, channels=("student",)), seed) for seed in SEEDS]
        careless = np.concatenate([trial.simulated.careless for trial in trials])
        removed = np.concatenate(
            [np.isin(np.arange(len(t.simulated.careless)) + 2, t.term.set_aside["row"]) for t in trials]
        )
        found = (careless & removed).sum()
        rates = (
            [f"{found / removed.sum():.3f}", f"{found / careless.sum():.3f}"] if careless.any() else ["", ""]
        )
        yield [name, f"{removed.mean():.2%}", *rates]


def _talis_rows() -> Iterator[list[str]]:
    with TemporaryDirectory() as folder:
        for name in ("scheme.toml", "data"):
            (Path(folder) / name).symlink_to(REAL_DATA / "talis" / name)
        term = _prepared(Path(folder), "2018-1")
    lessons = gather(term, [])
    held_out = learn(lessons, term.provenance.scheme).held_out
    X = _plain_means(term)[lessons.classes["unit"][lessons.labelled]]
    expert, fold = held_out["expert_score"].to_numpy(), held_out["fold"].to_numpy(np.int64)
    predictions = {name: held_out[name].to_numpy() for name in ("network", "weights", "mean")}
    predictions |= {name: cross_predict(peer, X, expert, fold)[0] for name, peer in peers().items()}
    for name, prediction in predictions.items():
        misses = pd.Series(prediction - expert)
        within = misses - misses.groupby(held_out["department"]).transform("mean")
        yield [name, f"{_rmse(misses.to_numpy()):.2f}", f"{_rmse(within.to_numpy()):.2f}"]


def main() -> None:
    keep_private()
    header = [
        "Campus, classes",
        *peers(),
        "teachgrade",
        "Squared error ratio",
        "Floor",
        "By network",
        "Coverage",
    ]
    with one_blas_thread():
        for campuses in (CROSSED, UNBIASED, OTHERS):
            print_table(header, _campus_rows(campuses))
        print_table(["Campus", "Answers removed", "Precision", "Recall"], _cleaning_rows())
        if REAL_DATA.is_dir():
            print_table(["talis", "RMSE", "Within countries"], _talis_rows())


if __name__ == "__main__":
    main()
