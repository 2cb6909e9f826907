"""The source papers' experiments, repeated on simulated ratings of the same shapes. Means of ten seeds."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.samples import print_table, ratings
from networks.bp.training import Recipe, train
from networks.rivals.autoencoder import OPTIMISERS
from networks.rivals.ddae import KERNELS, DDAESVRRegressor

SEEDS = range(10)
AS_PUBLISHED = Recipe(monotone=False, regularised=False, same_units=False, max_iter=2000)

# The hierarchy paper's four student samples: twelve items, then the expert's score.
PRINTED = np.array(
    [
        [0.94, 0.91, 0.92, 0.87, 0.93, 0.94, 0.93, 0.85, 0.97, 0.94, 0.93, 0.91, 0.93],
        [0.75, 0.73, 0.62, 0.58, 0.66, 0.82, 0.57, 0.65, 0.72, 0.65, 0.93, 0.82, 0.75],
        [0.82, 0.88, 0.83, 0.84, 0.83, 0.88, 0.87, 0.76, 0.62, 0.85, 0.89, 0.88, 0.85],
        [0.74, 0.62, 0.57, 0.73, 0.72, 0.67, 0.76, 0.46, 0.82, 0.57, 0.62, 0.69, 0.64],
    ]
)


def compare_recipes(title: str, rows: int, items: int, recipes: dict[str, Recipe]) -> None:
    print(f"## {title}\n")
    header = ["Training", "Epochs", "Training RMSE", "Held-out RMSE", "Time (ms)"]
    print_table(header, ([name, *measure_recipe(recipe, rows, items)] for name, recipe in recipes.items()))


def measure_recipe(recipe: Recipe, rows: int, items: int) -> list[str]:
    results = []
    for seed in SEEDS:
        samples, started = ratings(rows, items, seed), time.process_time()
        fit = train(samples.X, samples.y, replace(recipe, seed=seed))
        seconds, held_out = time.process_time() - started, samples.error(fit.network.predict(samples.held_X))
        results.append([len(fit.curve), 100 * fit.curve[-1] ** 0.5, held_out, 1000 * seconds])
    epochs, training, held_out, milliseconds = np.mean(results, axis=0)
    return [f"{epochs:,.0f}", f"{training:.3f}", f"{held_out:.3f}", f"{milliseconds:,.0f}"]


def trainers() -> None:
    recipes = {
        "`lm`, 9 epochs": replace(AS_PUBLISHED, max_iter=9),
        "`lm`, to its stop": AS_PUBLISHED,
        **{f"`{name}`": replace(AS_PUBLISHED, trainer=name) for name in ("adaptive", "momentum", "gd")},
        "`lm`, teachgrade's defaults": Recipe(),
    }
    compare_recipes("Trainers at 12-7-1, 300 rows", 300, 12, recipes)


def adaptive_rate() -> None:
    recipes = {
        f"`{name}`, rate {rate or 'from the data'}": replace(
            AS_PUBLISHED, hidden=10, trainer=name, rate=rate, max_iter=1000
        )
        for rate in (0.001, None)
        for name in ("adaptive", "gd")
    }
    compare_recipes("Adaptive against plain descent at 23-10-1, 6,178 rows", 6178, 23, recipes)
    sweep = {
        f"{hidden} hidden units": replace(recipes["`adaptive`, rate 0.001"], hidden=hidden)
        for hidden in (5, 10, 20, 30, 40)
    }
    compare_recipes("Hidden sizes under `adaptive`, 23 inputs, 6,178 rows", 6178, 23, sweep)


def autoencoders() -> Iterator[list[str]]:
    """The paper's 5,000 steps are shared between the layers' own training and that of the whole stack."""
    settings = [(3, name) for name in OPTIMISERS] + [(depth, "adam") for depth in (2, 4, 5)]
    for depth, optimizer in settings:
        model = DDAESVRRegressor(depth, optimizer=optimizer, max_iter=5000 // (depth + 1))
        yield [str(depth), optimizer, *measure_ddae(model)]


def measure_ddae(model: DDAESVRRegressor) -> list[str]:
    results = []
    for seed in SEEDS:
        samples = ratings(300, 23, seed)
        model.set_params(random_state=seed).fit(samples.X, samples.y)
        results.append([model.reconstruction_error_, samples.error(model.predict(samples.held_X))])
    return [f"{value:.3f}" for value in np.mean(results, axis=0)]


def printed_samples() -> Iterator[list[str]]:
    X, y = PRINTED[:, :-1], PRINTED[:, -1]
    yield ["The paper's targets", *(f"{score:.3f}" for score in y), ""]
    for name, recipe in ("`lm` as published", AS_PUBLISHED), ("teachgrade's defaults", Recipe()):
        fits = [train(X, y, replace(recipe, seed=seed, max_iter=9)) for seed in SEEDS]
        scores = np.mean([fit.network.predict(X) for fit in fits], axis=0)
        yield [
            name,
            *(f"{score:.3f}" for score in scores),
            f"{np.mean([len(fit.curve) for fit in fits]):.0f}",
        ]


def main() -> None:
    errors = ["Reconstruction MSE", "Held-out RMSE"]
    with threadpool_limits(1):
        trainers()
        adaptive_rate()
        print("## Autoencoders, 23 inputs, 300 rows\n")
        print_table(["Layers", "Optimiser", *errors], autoencoders())
        print("## Kernels, on the default autoencoder\n")
        print_table(["Kernel", *errors], ([k, *measure_ddae(DDAESVRRegressor(kernel=k))] for k in KERNELS))
        print("## The four printed samples, in at most 9 epochs\n")
        print_table(["", "1", "2", "3", "4", "Epochs"], printed_samples())


if __name__ == "__main__":
    main()
