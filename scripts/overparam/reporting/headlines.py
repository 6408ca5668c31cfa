"""What the recorded runs found for each key result, as the README and the page say it.

Every number and every order in these sentences comes from the recorded claims.
"""

import pandas as pd

from overparam.review import wording


def headlines(claims: pd.DataFrame) -> dict[str, str]:
    """A few sentences for each key result's place. There are none if `claims` lacks a row."""
    try:
        return _sentences(claims.set_index("claim"))
    except KeyError:
        return {}


def _sentences(claims: pd.DataFrame) -> dict[str, str]:
    value, detail = claims["value"], claims["detail"]

    def ours(claim: str) -> str:
        return wording.ours(dict(claims.loc[claim]))

    def powers(claim: str) -> str:
        mnist, cifar = value[f"{claim}-mnist"], value[f"{claim}-cifar10"]
        return f"the width to the power {mnist:.1f} on MNIST and {cifar:.1f} on CIFAR-10"

    def continued(claim: str) -> str:
        return str(detail[claim][0].lower() + detail[claim][1:])

    def leader(model: str) -> str:
        gap = value[f"6.1-gap-{model}"]
        return f"{'SGD' if gap > 0 else 'Adam'} leads by {abs(gap):.1f}"

    return {
        "Figure 3.1": f"{detail['3.1-every-problem']} So ridge wins "
        f"{value['3.1-every-problem']:.0f} of them. The two verdicts are on the problems whose "
        "signal lies in the top directions.",
        "Figure 4.1": f"The steps to one loss go as {powers('4.1-faster')}.",
        "Figure 4.2": f"At equal loss, the distance goes as {powers('4.2-equal-loss')}.",
        "Figure 4.3": 'The paper says "dramatically". At equal loss, the share goes as '
        f"{powers('4.3-equal-loss')}. But on MNIST, {continued('4.3-each-iteration-mnist')}",
        "Figure 5.1": f"The least width for n images goes as n^{value['5.1-sublinear']:.2f}. Our "
        "sizes are too small to show the paper's polylogarithm.",
        "Table 6.1": f"On AlexNet, {leader('alexnet')} points. After short training from one "
        f"seed, {leader('vgg16')} on VGG-16, and {leader('resnet18')} on ResNet-18. "
        f"{detail['6.1-gap-alexnet'].rpartition('. ')[2]}",
        "Figure 6.1": "The two optimisers' filters look alike. By our measure of noise, Adam's "
        f"exceeds SGD's by {ours('6.1-noisy-filters')}.",
        "Table 6.2": f"Adam's test error is {value['6.2-tests-adam']:.0%}, where the paper has "
        f"{claims['paper_value']['6.2-tests-adam']:.0%}. GD's is {value['6.2-tests-gd']:.0%}.",
        "Figure 6.2": f"Adam's weight on the feature ends at {value['6.2-adam-flips']:.2f}. GD's "
        f"weight on the noise is {value['6.2-gd-feature-dominates']:.1%} of that on the feature.",
        "Volterra Figure 1": "With n examples, a run's distance from the curve goes as "
        f"n^{value['V1-shrinks-momentum']:.2f}.",
        "Volterra Figure 2": "The answer follows from how the images are scaled, which the paper "
        "does not say, so we count no verdict.",
        "Volterra Figure 3": f"The distance goes as n^{value['V3-shrinks-momentum']:.2f}.",
        "Theorems 2.2.4-6": f"The risk was at most {value['T2.2.4']:.2f} of the upper bound, and "
        f"the lower bound at most {value['T2.2.6']:.2f} of the risk. At our largest sizes, the "
        f"factor between a bound and the risk goes as N^{value['T2.2.6-tight']:.2f}.",
        "Theorem 3.4.2": "On one problem, SGD's risk over ridge's goes as "
        f"N^{value['T3.4.2']:.2f}.",
        "Theorems 5.3.4-5": f"The error goes as n^{value['T5.3.4']:.2f} under GD and "
        f"n^{value['T5.3.5']:.2f} under SGD, where the theorems have n^-0.5 and n^-1. At our sizes "
        "their bounds are above 1.",
        "Theorem 6.3.1": "The theorem asks for d = n⁴, and leaves open the number s of entries in "
        f"a noise patch. {detail['T6.3.1-adam'].rpartition('. ')[0]}, Adam's test error is "
        f"{value['T6.3.1-adam']:.0%} and GD's {value['T6.3.1-gd']:.0%}. The exhibit shows how much "
        "depends on s.",
        "Section 6.1": f"At d = n⁴, {continued('T6.1-regularisation')} That is against the "
        "section's words, and does not refute its theorem, which is about large n.",
    }
