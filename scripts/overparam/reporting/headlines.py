"""What the recorded runs found for each key result, as the findings and their page say it.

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
        return f"width^{mnist:.1f} on MNIST and width^{cifar:.1f} on CIFAR-10"

    def gap(model: str) -> str:
        return "{value:.1f} ({low:.1f} to {high:.1f})".format(**claims.loc[f"6.1-gap-{model}"])

    return {
        "Figure 3.1": "When the signal lies in the leading eigenvectors, ridge needs "
        f"{value['3.1-head-decay1']:.1f} and {value['3.1-head-decay2']:.1f} times SGD's samples. "
        f"On {value['3.1-every-problem']:.0f} of the figure's other problems it needs fewer than "
        "SGD, which the paper allows.",
        "Figure 4.1": f"The number of steps to a given loss scales as {powers('4.1-faster')}.",
        "Figure 4.2": f"At equal loss, the distance scales as {powers('4.2-equal-loss')}.",
        "Figure 4.3": f"At equal loss, the fraction scales as {powers('4.3-equal-loss')}. The "
        'paper says "dramatically", and gives no widths.',
        "Figure 5.1": f"The least width that fits n images scales as n^{value['5.1-sublinear']:.2f}"
        ". Our sizes cannot distinguish that from the paper's polylogarithmic growth.",
        "Table 6.1": f"SGD's lead in points of test accuracy is {gap('alexnet')} on AlexNet, "
        f"{gap('vgg16')} on VGG-16 and {gap('resnet18')} on ResNet-18. The two optimisers also "
        "differ in their learning rate and weight decay, which we chose.",
        "Figure 6.1": "The filters look alike. On our logarithmic measure of noise, Adam's exceed "
        f"SGD's by {ours('6.1-noisy-filters')}.",
        "Table 6.2": f"Adam's test error is {value['6.2-tests-adam']:.0%}, where the paper has "
        f"{claims['paper_value']['6.2-tests-adam']:.0%}. GD's is {value['6.2-tests-gd']:.0%}.",
        "Figure 6.2": f"Adam's weight on the feature ends at {value['6.2-adam-flips']:.2f}. GD's "
        f"weight on the noise is {value['6.2-gd-feature-dominates']:.1%} of that on the feature.",
        "Volterra Figure 1": "A run's distance from the curve scales as "
        f"n^{value['V1-shrinks-momentum']:.2f}.",
        "Volterra Figure 2": "The answer depends on how the images are scaled, which the paper "
        "does not say for this figure, so we give no verdict.",
        "Volterra Figure 3": f"The distance scales as n^{value['V3-shrinks-momentum']:.2f}.",
        "Theorems 2.2.4-6": f"The risk is at most {value['T2.2.4']:.0%} of the upper bound, and "
        f"the lower bound at most {value['T2.2.6']:.0%} of the risk. At our largest sizes, the "
        f"factor between a bound and the risk still scales as N^{value['T2.2.6-tight']:.2f}. "
        "The two formulas have the same terms, so that factor must level off eventually.",
        "Theorems 3.3.2, 3.4.5": "We use the proofs' problems, and give ridge N² / log² N "
        "samples against SGD's N. One-hot data: "
        f"{detail['T3.3.2']} Gaussian data: {detail['T3.4.5']}",
        "Theorem 3.4.2": "On the one problem that we tried, SGD's risk over ridge's scales as "
        f"N^{value['T3.4.2']:.2f}.",
        "Theorems 5.3.4-5": f"The error scales as n^{value['T5.3.4']:.2f} under GD and "
        f"n^{value['T5.3.5']:.2f} under SGD. The theorems' bounds have terms in n^-0.5 and n^-1, "
        "but exceed 1 at our sizes, so they are not violated.",
        "Theorem 6.3.1": f"In billions of dimensions, Adam tests no better than guessing for "
        f"{value['T6.3.1-adam']:.0%} of the seeds, and GD has almost no test error for "
        f"{value['T6.3.1-gd']:.0%} of them.",
        "Section 6.2": "At the theorem's sizes, Adam tests no better than guessing at every weight "
        f"decay tried below the limit, for {value['T6.1-regularisation']:.0%} of the seeds. "
        "A far larger weight decay can fix it.",
    }
