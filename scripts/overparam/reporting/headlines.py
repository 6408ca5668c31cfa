"""What the papers claim and how far it held, in the lines that open the README and the page."""

from typing import NamedTuple

import pandas as pd

QUOTED = [
    *("T2.2.4", "3.1-head-decay1", "4.3-equal-loss-mnist", "4.3-equal-loss-cifar10"),
    "5.1-sublinear",
    *("6.1-gap-alexnet", "6.2-tests-adam", "6.2-tests-gd", "T7-mnist"),
]


class Headline(NamedTuple):
    """One part of the papers: what it claims, and what came of that."""

    topic: str
    claim: str
    outcome: str


def headlines(claims: pd.DataFrame) -> list[Headline]:
    """The lines, with their numbers from `claims`. There are none if it lacks one of those."""
    quoted = claims.set_index("claim").reindex(QUOTED)
    if (value := quoted["value"]).isna().any():
        return []
    return [
        Headline(
            "Chapter 2",
            "Averaged SGD generalises on least squares in any dimension, within stated bounds.",
            f"They held on every problem that we tried, by a factor of "
            f"{1 / value['T2.2.4']:.0f} or more. We take one in the form that its proof gives.",
        ),
        Headline(
            "Chapter 3",
            "Tuned SGD is not far behind ridge regression if the signal is moderate and the "
            "eigenvalues fall slowly, and it can be far ahead.",
            f"On one problem, ridge needed {value['3.1-head-decay1']:.1f} times the samples; on "
            "the chapter's example outside those conditions, SGD is far behind.",
        ),
        Headline(
            "Chapter 4",
            "Wider deep ReLU networks train faster and move less.",
            "They do, at widths far below the theorem's. But the share of activations that change, "
            "said to fall dramatically, falls only slowly: as the width to the power "
            f"{value['4.3-equal-loss-mnist']:.1f} on MNIST, and "
            f"{value['4.3-equal-loss-cifar10']:.1f} on CIFAR-10.",
        ),
        Headline(
            "Chapter 5",
            "A width that is polylogarithmic in the sample size n is enough.",
            f"The least width grew far slower than n, as n^{value['5.1-sublinear']:.2f}; our runs "
            "cannot confirm a polylogarithm, or the rates of the test error.",
        ),
        Headline(
            "Chapter 6",
            "Adam memorises noise where gradient descent learns the feature, and so tests worse.",
            f"On the paper's model Adam's test error is {value['6.2-tests-adam']:.0%}, against "
            f"gradient descent's {value['6.2-tests-gd']:.0%}; on AlexNet SGD leads by "
            f"{value['6.1-gap-alexnet']:.1f} points.",
        ),
        Headline(
            "Chapter 6's proof",
            "Adam acts as sign descent, if the examples' noise lies on disjoint coordinates.",
            "Sign descent fails as Adam does once the noise hardly overlaps. In Table 6.2's own "
            "setting it overlaps, and only Adam fails.",
        ),
        Headline(
            "Volterra",
            "One deterministic curve predicts the loss of mini-batch SGD on least squares.",
            f"On MNIST the mean of many runs was off by {value['T7-mnist']:.1%} at its worst step, "
            "and a single run by far more.",
        ),
    ]
