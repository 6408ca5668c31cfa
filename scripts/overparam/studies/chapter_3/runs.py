"""Chapter 3's exhibits, and the runs behind them."""

from collections.abc import Iterator
from itertools import product

from overparam.store.runs import Experiment, Run
from overparam.studies.chapter_3 import costs
from overparam.studies.chapter_3.names import THEOREMS
from overparam.studies.chapter_3.settings import Settings
from overparam.studies.exhibit import Exhibit, Outcome, unknown

TUNED_SGD = Experiment("tuned_sgd", "overparam.studies.chapter_3.train:tuned_sgd")
TUNED_RIDGE = Experiment("tuned_ridge", "overparam.studies.chapter_3.train:ridge_curve")
HARD_PROBLEM = Experiment(
    "hard_problem", "overparam.studies.chapter_3.train_hard_problem:hard_problem"
)
SAMPLE_INFLATION = Experiment(
    "sample_inflation", "overparam.studies.chapter_3.train_inflation:sample_inflation"
)
RISK_ORDERS = Experiment("risk_orders", "overparam.studies.chapter_3.train_inflation:risk_orders")


def sgd_vs_ridge(settings: Settings) -> Iterator[Run]:
    """Runs that share a decomposition are neighbours, so that they share a job."""
    s = settings.sgd_vs_ridge
    for decay in s.spectrum_decays:
        shared = s.model_dump(include={"dimension", "noise_variance", "runs", "seed"})
        problems = [shared | {"spectrum_decay": decay, "target_decay": t} for t in s.target_decays]
        for n, problem in product(s.sgd_samples, problems):
            yield Run(
                TUNED_SGD,
                f"SGD at its best step size, {n} samples",
                problem | {"n_sgd": n, "step_sizes": s.step_sizes},
                **costs.tuned_sgd(s, n),
            )
        for problem in problems:
            yield Run(
                TUNED_RIDGE,
                f"Ridge regression at its best penalty, eigenvalues i^-{decay:g}",
                problem | {"max_samples": s.max_ridge_samples, "penalties": s.penalties},
                **costs.tuned_ridge(s),
            )
    for n in s.sgd_samples:
        yield Run(
            HARD_PROBLEM,
            f"SGD against ridge on section 3.4's two-dimensional problem, {n} samples",
            {"n_sgd": n, "runs": s.runs, "seed": s.seed},
            **costs.hard_problem(s, n),
        )


def inflation(settings: Settings) -> Iterator[Run]:
    s = settings.theory_inflation
    best_cases = {"3.3.2": "one_hot_sizes", "3.4.5": "gaussian_sizes"}
    for theorem, place in THEOREMS.items():
        signal = 1.0 if theorem in (*best_cases, "3.4.6") else s.signal_to_noise
        key = best_cases.get(theorem, "sizes")
        for N, seed in product(dict(s)[key], s.seeds):
            yield Run(
                SAMPLE_INFLATION,
                f"Tuned SGD against tuned ridge for {place}, N = {N}, seed {seed}",
                {
                    "theorem": theorem,
                    "size": N,
                    "runs": s.runs,
                    "seed": seed,
                    "signal_to_noise": signal,
                },
                **costs.sample_inflation(theorem, key, N, s.runs),
            )


def orders(settings: Settings) -> Iterator[Run]:
    s = settings.theory_orders
    for N, seed in product(s.sizes, s.seeds):
        yield Run(
            RISK_ORDERS,
            f"The risks of SGD and ridge beside their orders, N = {N}, seed {seed}",
            s.model_dump(exclude={"sizes", "seeds"}) | {"size": N, "seed": seed},
            **costs.risk_orders(s, N),
        )


EXHIBITS = [
    Exhibit(
        "fig_3_1",
        "Figure 3.1: SGD against ridge regression",
        sgd_vs_ridge,
        ("sgd_vs_ridge",),
        draw="overparam.studies.chapter_3.plots:fig_3_1",
        outcome=Outcome("n_ridge", ("spectrum_decay", "target_decay"), ("n_sgd",)),
        summary="overparam.studies.chapter_3.summary:with_control",
        later_columns=unknown("n_ridge_hard"),
    ),
    Exhibit(
        "table_3_1",
        "Table 3.1: the numbers behind Figure 3.1",
        sgd_vs_ridge,
        ("sgd_vs_ridge",),
        draw="overparam.studies.chapter_3.tables:table_3_1",
        outcome=Outcome("n_ridge", ("spectrum_decay", "target_decay"), ("n_sgd",)),
        summary="overparam.studies.chapter_3.summary:with_control",
        later_columns=unknown("n_ridge_hard"),
        addition=True,
    ),
    Exhibit(
        "theory_inflation",
        "Chapter 3: ridge's sample size against SGD's",
        inflation,
        ("theory_inflation",),
        draw="overparam.studies.chapter_3.plots:theory_inflation",
        outcome=Outcome("sgd_risk", ("theorem",), ("size",)),
        addition=True,
        later_columns=unknown("null_risk", "sgd_risk_uninflated"),
    ),
    Exhibit(
        "theory_orders",
        "Theorems 3.7.1 and 3.7.2: the orders of the two risks",
        orders,
        ("theory_orders",),
        draw="overparam.studies.chapter_3.plots_orders:theory_orders",
        outcome=Outcome("ridge_risk", ("spectrum_decay", "target_decay"), ("size",)),
        addition=True,
        later_columns=unknown("worst_ratio", "worst_ratio_without_bias"),
    ),
]
