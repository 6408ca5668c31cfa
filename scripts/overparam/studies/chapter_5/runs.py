"""Chapter 5's exhibits, and the runs behind them."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

from overparam.store.runs import Experiment, Run
from overparam.studies.chapter_5 import costs
from overparam.studies.chapter_5.settings import Settings
from overparam.studies.chapter_5.widths import WIDTHS
from overparam.studies.exhibit import Exhibit, Outcome, unknown
from overparam.studies.sources import file_data, images

PUBLISHED_BOUNDS = Experiment(
    "published_bounds", "overparam.studies.chapter_5.published:published_bounds"
)
LEAST_WIDTH = Experiment("least_width", "overparam.studies.chapter_5.train:least_width")
NTRF_DIGITS = Experiment("ntrf_digits", "overparam.studies.chapter_5.train_ntrf:ntrf_digits")
ONLINE_SGD = Experiment("online_sgd", "overparam.studies.chapter_5.train_ntrf:online_sgd")
SEPARATION_RADIUS = Experiment(
    "separation_radius", "overparam.studies.chapter_5.train_radius:separation_radius"
)


def published_bounds(settings: Settings) -> Iterator[Run]:
    data = file_data("table_5_1", "Published bounds", Path(__file__).with_name("table_5_1.csv"))
    yield Run(PUBLISHED_BOUNDS, "The entries of Table 5.1", {}, data)


def least_width(settings: Settings) -> Iterator[Run]:
    s = settings.least_width
    data = images(settings, "cifar10", "least_width.samples", max(s.samples), s.classes)
    m = max(width for width in WIDTHS if width <= s.max_width)
    for n, seed in product(s.samples, s.seeds):
        yield Run(
            LEAST_WIDTH,
            f"The least width that fits {n} images, seed {seed}",
            s.model_dump(exclude={"samples", "seeds"}) | {"samples": n, "seed": seed},
            data,
            rounded={"max_width": (s.max_width, m)},
            sensitive=True,  # Its step is large, and a narrow network may fit or die by a hair.
            **costs.least_width(s, n, m),
        )


def ntrf(settings: Settings) -> Iterator[Run]:
    s = settings.theory_ntrf
    needed = max(s.examples, *s.samples)
    data = images(settings, "mnist", "theory_ntrf.samples and .examples", needed, s.classes)
    points: list[tuple[str, int, int, list[float], int]] = [
        ("optimisation", s.width, s.examples, s.radii, s.max_iterations),
        *(("linearisation", m, s.examples, [s.linearisation_radius], 0) for m in s.widths),
        *(("generalisation", s.width, n, [], s.iterations) for n in s.samples),
    ]
    for (panel, m, n, radii, iterations), seed in product(points, s.seeds):
        point = {"panel": panel, "width": m, "samples": n, "radii": radii, "iterations": iterations}
        yield Run(
            NTRF_DIGITS,
            f"The NTRF class on {n} digits ({panel}), width {m}, seed {seed}",
            point | {"classes": s.classes, "layers": s.layers, "seed": seed},
            data,
            **costs.ntrf_digits(s, panel, m, n, iterations),
        )
    for n, seed in product(s.samples, s.seeds):
        network = s.model_dump(include={"classes", "layers", "width"})
        yield Run(
            ONLINE_SGD,
            f"Online SGD on {n} digits, seed {seed}",
            network | {"samples": n, "radius": s.online_radius, "seed": seed},
            data,
            columns={"panel": "online"},
            **costs.online_sgd(s, n),
        )


def separation(settings: Settings) -> Iterator[Run]:
    s = settings.theory_separation
    shared = s.model_dump(include={"dimension", "width", "losses"})
    panels = {
        "least radius": ("sizes", s.sizes, s.margins),
        "by loss": ("examples", [s.examples], [s.margin]),
    }
    for panel, (setting, sizes, margins) in panels.items():
        for proposition, n, seed in product(("5.4.2", "5.4.4", "5.4.6"), sizes, s.seeds):
            for margin in [0.0] if proposition == "5.4.6" else margins:
                yield Run(
                    SEPARATION_RADIUS,
                    f"The least radius for Proposition {proposition}: {n} points, "
                    f"margin {margin:g}, seed {seed}",
                    shared
                    | {"proposition": proposition, "examples": n, "margin": margin, "seed": seed},
                    columns={"panel": panel},
                    **costs.separation(s, setting, n, min(margins)),
                )


EXHIBITS = [
    Exhibit(
        "table_5_1",
        "Table 5.1: published bounds",
        published_bounds,
        (),
        draw="overparam.studies.chapter_5.tables:table_5_1",
    ),
    Exhibit(
        "fig_5_1",
        "Figure 5.1: the least width that fits",
        least_width,
        ("least_width",),
        draw="overparam.studies.chapter_5.plots:fig_5_1",
        summary="overparam.studies.chapter_5.summary:fig_5_1",
        outcome=Outcome("least_width", ("samples",)),
    ),
    Exhibit(
        "theory_ntrf",
        "Chapter 5: the NTRF class on digits",
        ntrf,
        ("theory_ntrf",),
        draw="overparam.studies.chapter_5.plots:theory_ntrf",
        outcome=Outcome("gd_error", ("samples",)),
        addition=True,
        later_columns=unknown("online_error"),
    ),
    Exhibit(
        "theory_separation",
        "Section 5.4: the radius that separated data needs",
        separation,
        ("theory_separation",),
        draw="overparam.studies.chapter_5.plots_separation:theory_separation",
        outcome=Outcome("least_radius", ("proposition", "panel"), ("target_loss",)),
        addition=True,
        later_columns={"panel": "by loss", **unknown("logarithms", "least_radius")},
    ),
]
