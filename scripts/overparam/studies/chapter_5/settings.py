"""Chapter 5's settings."""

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
