"""Chapter 5: the settings, what a run costs, and the runs behind each exhibit."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Annotated

from pydantic import Field

from overparam.settings.fields import (
    Block,
    Classes,
    Count,
    Fraction,
    Index,
    Positive,
    Several,
    Sweep,
    chosen,
    stated,
)
from overparam.settings.general import General
from overparam.store.runs import Experiment, Run
from overparam.studies.exhibit import Cost, ExhibitEntry, Outcome
from overparam.studies.sources import file_data, images

WIDTHS = [factor * 2**k for k in range(1, 12) for factor in (2, 3)]  # 4, 6, 8, 12, 16, 24, ...


Margin = Annotated[Fraction, Field(ge=0.01, le=0.9)]


class LeastWidth(Block):
    """Section 5.5."""

    layers: Several = stated("Layers, the output layer included")
    classes: Classes = chosen("The two CIFAR-10 classes (cat and ship)")
    samples: Sweep[Several] = chosen("Sample sizes; inputs are centred, at unit norm", size=True)
    step_scale: Positive = chosen("The step size is this, divided by the width")
    max_iterations: Count = chosen("Iterations that each width is given", size=True)
    max_width: Annotated[Count, Field(ge=4)] = chosen("The widths 4, 6, 8, 12, 16, ... end here")
    seeds: Sweep[Index] = chosen("Seeds; half of them must fit", size=True)


class TheoryNtrf(Block):
    """Theorems 5.3.3 to 5.3.5."""

    classes: Classes = chosen("The two digits")
    layers: Several = chosen("L")
    width: Several = chosen("m, where it is not swept", size=True)
    examples: Several = chosen("n, where it is not swept", size=True)
    radii: Sweep[Positive] = chosen("R")
    max_iterations: Count = chosen("GD's most steps against the NTRF class", size=True)
    iterations: Count = chosen("GD's steps before it is tested; each is 1 / (L m)", size=True)
    widths: Sweep[Several] = chosen("Widths for the linearisation error", size=True)
    linearisation_radius: Positive = chosen("R for the linearisation error")
    online_radius: Positive = chosen("R in the step size that Theorem 5.3.5 prescribes")
    samples: Sweep[Several] = chosen("Sample sizes for the test errors", size=True)
    seeds: Sweep[Index] = chosen("Seeds", size=True)


class TheorySeparation(Block):
    """Propositions 5.4.2, 5.4.4 and 5.4.6, on synthetic points of the unit sphere."""

    dimension: Several = chosen("d")
    sizes: Sweep[Several] = chosen("Values of n for the least radius", size=True)
    margins: Sweep[Margin] = chosen("Linear margins of the separable points, for the least radius")
    examples: Several = chosen("n where the target loss is swept")
    margin: Margin = chosen("The linear margin there")
    width: Several = chosen("m, where the proposition's own is out of reach or absent")
    losses: Sweep[Annotated[Fraction, Field(lt=1)]] = chosen("The targets epsilon")
    seeds: Sweep[Index] = chosen("Seeds", size=True)


class Settings(General):
    """The chapter's blocks."""

    least_width: LeastWidth
    theory_ntrf: TheoryNtrf
    theory_separation: TheorySeparation


def least_width_cost(s: LeastWidth, n: int, widest: int) -> Cost:
    return Cost(
        seconds=s.max_iterations * (5e-4 + n * min(n, 6144) * 3e-9),
        memory={
            "least_width.samples": 20 * 3072 * n,
            "least_width.layers and .max_width": 12 * s.layers * widest * (n + widest),
        },
    )


def ntrf_digits_cost(s: TheoryNtrf, panel: str, m: int, n: int, iterations: int) -> Cost:
    kernels = s.layers * n**2 if panel == "optimisation" else 0
    return Cost(
        seconds=0.2 + iterations * (2e-4 + n * m * 4e-8),
        memory={
            "theory_ntrf.width, .widths and .layers": 24 * s.layers * m * (m + n + 2000),
            "theory_ntrf.examples and .samples": 40 * kernels,
        },
    )


def online_sgd_cost(s: TheoryNtrf, n: int) -> Cost:
    return Cost(
        seconds=0.2 + n * 5e-4 + n**2 * 3e-6,
        memory={"theory_ntrf.samples and .layers": 40 * s.layers * n**2},
    )


def separation_cost(s: TheorySeparation, setting: str, n: int, margin: float) -> Cost:
    """`setting` is the one that gives n."""
    m = max(s.width, 40 / margin**2)
    return Cost(
        seconds=0.4,
        memory={
            f"theory_separation.{setting}": 150 * n * (n + m + s.dimension),
            "theory_separation.width and .dimension": 12 * (s.width**2 + m * s.dimension),
        },
    )


PUBLISHED_BOUNDS = Experiment.of(__package__, "published_bounds")
LEAST_WIDTH = Experiment.of(__package__, "least_width")
NTRF_DIGITS = Experiment.of(__package__, "ntrf_digits")
ONLINE_SGD = Experiment.of(__package__, "online_sgd")
SEPARATION_RADIUS = Experiment.of(__package__, "separation_radius")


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
            **least_width_cost(s, n, m),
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
            **ntrf_digits_cost(s, panel, m, n, iterations),
        )
    for n, seed in product(s.samples, s.seeds):
        network = s.model_dump(include={"classes", "layers", "width"})
        yield Run(
            ONLINE_SGD,
            f"Online SGD on {n} digits, seed {seed}",
            network | {"samples": n, "radius": s.online_radius, "seed": seed},
            data,
            columns={"panel": "online"},
            **online_sgd_cost(s, n),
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
                    **separation_cost(s, setting, n, min(margins)),
                )


EXHIBITS = [
    ExhibitEntry(
        "table_5_1",
        "Table 5.1: published bounds",
        published_bounds,
        (),
    ),
    ExhibitEntry(
        "fig_5_1",
        "Figure 5.1: the least width that fits",
        least_width,
        ("least_width",),
        summary="fig_5_1",
        outcome=Outcome("least_width", ("samples",)),
    ),
    ExhibitEntry(
        "theory_ntrf",
        "Chapter 5: the NTRF class on digits",
        ntrf,
        ("theory_ntrf",),
        outcome=Outcome("gd_error", ("samples",)),
        addition=True,
    ),
    ExhibitEntry(
        "theory_separation",
        "Section 5.4: the radius that separated data needs",
        separation,
        ("theory_separation",),
        outcome=Outcome("least_radius", ("proposition", "panel"), ("target_loss",)),
        addition=True,
    ),
]
