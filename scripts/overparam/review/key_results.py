"""The key results: each of the papers' exhibits that makes a claim, then the main theorems."""

from typing import NamedTuple

import pandas as pd

from overparam.review.claims import INCONCLUSIVE, NOT_REPRODUCED, NOT_TESTED, REPRODUCED, VERDICTS

COMPARISON = "comparison"


class KeyResult(NamedTuple):
    """A place in the papers, what it says in plain words, and the claims that test it, by label."""

    place: str
    says: str
    claims: dict[str, str]


KEY_RESULTS = [
    KeyResult(
        "Figure 3.1",
        "SGD can need far fewer samples than ridge regression",
        {"Eigenvalues 1/i": "3.1-head-decay1", "Eigenvalues 1/i²": "3.1-head-decay2"},
    ),
    KeyResult(
        "Figure 4.1",
        "A wider network trains faster",
        {"MNIST": "4.1-faster-mnist", "CIFAR-10": "4.1-faster-cifar10"},
    ),
    KeyResult(
        "Figure 4.2",
        "A wider network stays closer to its initialisation",
        {"MNIST": "4.2-equal-loss-mnist", "CIFAR-10": "4.2-equal-loss-cifar10"},
    ),
    KeyResult(
        "Figure 4.3",
        "A wider network changes fewer of its activations",
        {"MNIST": "4.3-equal-loss-mnist", "CIFAR-10": "4.3-equal-loss-cifar10"},
    ),
    KeyResult("Figure 5.1", "A narrow network can fit many images", {"": "5.1-sublinear"}),
    KeyResult(
        "Table 6.1",
        "On CIFAR-10, SGD is more accurate than Adam",
        {"AlexNet": "6.1-gap-alexnet", "VGG-16": "6.1-gap-vgg16", "ResNet-18": "6.1-gap-resnet18"},
    ),
    KeyResult("Figure 6.1", "Adam leaves noisier filters than SGD", {"": "6.1-noisy-filters"}),
    KeyResult(
        "Table 6.2",
        "On synthetic images, Adam overfits and GD generalises",
        {"Adam": "6.2-tests-adam", "GD": "6.2-tests-gd"},
    ),
    KeyResult(
        "Figure 6.2",
        "Adam unlearns the feature that GD learns",
        {"Adam": "6.2-adam-flips", "GD": "6.2-gd-feature-dominates"},
    ),
    KeyResult(
        "Volterra Figure 1",
        "One curve predicts the loss of mini-batch training",
        {"Momentum": "V1-shrinks-momentum", "Nesterov": "V1-shrinks-nesterov"},
    ),
    KeyResult(
        "Volterra Figure 2",
        "Real images meet that prediction's assumption",
        {"CIFAR-10": "V2-cifar", "MNIST": "V2-mnist-cut"},
    ),
    KeyResult(
        "Volterra Figure 3", "One curve predicts the test loss too", {"": "V3-shrinks-momentum"}
    ),
    KeyResult(
        "Theorems 2.2.4-6",
        "Averaged SGD's risk lies between two close bounds",
        {"Upper": "T2.2.4", "Lower": "T2.2.6", "Close": "T2.2.6-tight"},
    ),
    KeyResult(
        "Theorems 3.3.2, 3.4.5",
        "Ridge can need nearly the square of SGD's samples",
        {"One-hot data": "T3.3.2", "Gaussian data": "T3.4.5"},
    ),
    KeyResult("Theorem 3.4.2", "With more samples, SGD keeps up with ridge", {"": "T3.4.2"}),
    KeyResult(
        "Theorems 5.3.4-5",
        "A ReLU network's test error falls at a stated rate",
        {"GD": "T5.3.4", "SGD": "T5.3.5"},
    ),
    KeyResult(
        "Theorem 6.3.1",
        "At convergence, Adam overfits and GD generalises",
        {"Adam": "T6.3.1-adam", "GD": "T6.3.1-gd"},
    ),
    KeyResult(
        "Section 6.2",
        "No weight decay below a stated limit fixes Adam",
        {"": "T6.1-regularisation"},
    ),
]
KEY_CLAIMS = {claim for result in KEY_RESULTS for claim in result.claims.values()}


class Judged(NamedTuple):
    """A key result, the rows of its claims by label, and what they come to together."""

    place: str
    says: str
    claims: dict[str, pd.Series]
    outcome: str

    @property
    def verdict(self) -> str:
        """The outcome's verdict, without the words that limit it."""
        return self.outcome.removeprefix("partly ").removesuffix(" where tested")


def judged(claims: pd.DataFrame) -> list[Judged]:
    """The key results that have rows among `claims`."""
    rows = {row["claim"]: row for _, row in claims.iterrows()}
    found = []
    for place, says, ids in KEY_RESULTS:
        if own := {label: rows[name] for label, name in ids.items() if name in rows}:
            found.append(Judged(place, says, own, _outcome(list(own.values()), len(ids))))
    return found


def count_tested(claims: pd.DataFrame) -> str:
    """How many key results these claims test, as in "9 of the 18 key results"."""
    tested = [each for each in judged(claims) if each.verdict not in (NOT_TESTED, COMPARISON)]
    sizes = {result.place: len(result.claims) for result in KEY_RESULTS}
    in_part = sum(
        sum(row["verdict"] != NOT_TESTED for row in each.claims.values()) < sizes[each.place]
        for each in tested
    )
    told = f"{len(tested)} of the {len(KEY_RESULTS)} key results"
    return f"{told}, {in_part} of them in part" if in_part else told


def in_plain_words(results: list[Judged]) -> str:
    """Names the key results under each verdict."""
    sentences = []
    for verdict in (*VERDICTS, COMPARISON):
        places = [
            result.place + ("" if result.outcome == verdict else " (in part)")
            for result in results
            if result.verdict == verdict
        ]
        if places:
            heading = "compared without a verdict" if verdict == COMPARISON else verdict
            sentences.append(f"{heading.capitalize()}: {'; '.join(places)}.")
    return " ".join(sentences)


def _outcome(rows: list[pd.Series], expected: int) -> str:
    """The least favourable verdict speaks for all."""
    if not any(row["counted"] for row in rows):
        return COMPARISON
    verdicts = [row["verdict"] for row in rows if row["verdict"] != NOT_TESTED]
    for verdict in (NOT_REPRODUCED, INCONCLUSIVE):
        if verdict in verdicts:
            return verdict if verdicts.count(verdict) == expected else f"partly {verdict}"
    if not verdicts:
        return NOT_TESTED
    return REPRODUCED if len(verdicts) == expected else f"{REPRODUCED} where tested"
