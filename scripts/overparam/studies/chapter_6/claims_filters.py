"""The claim of Figure 6.1."""

import pandas as pd

from overparam.review.claims import INCONCLUSIVE, Claim, above
from overparam.review.estimates import Estimate, mean, ratio_difference

LEAST_IMAGES_SEEN = 100_000  # Two passes over CIFAR-10. Fewer say nothing about an optimiser.
FLATNESS = (
    "Adam's log spectral flatness less SGD's, of the filters without their random start, weighted "
    "by energy"
)
NO_CONTROL = "None: it would take a second pair of networks that are known to be alike."
ONE_SEED = "One seed: the interval is over the 64 filters, and leaves out the spread between seeds."
SEEN = (
    "We chose this measure after seeing these filters, so it is no test. Our first measure, the "
    "share of high-frequency energy, was inconclusive on them."
)


def noisier(rows: pd.DataFrame) -> Estimate:
    rows = rows.assign(weighted=rows["flatness"] * rows["learnt_energy"])
    sums = rows.set_index("optimizer")[["weighted", "learnt_energy"]]
    return ratio_difference(sums.loc["adam"], sums.loc["sgd"])


def noisier_on_fresh_seeds(rows: pd.DataFrame) -> Estimate:
    """The mean of `noisier` over the seeds or, with one, its own interval over the filters."""
    rows = _test_rows(rows)
    if rows["seed"].nunique() == 1:
        return noisier(rows)
    return mean([noisier(pair).value for _, pair in rows.groupby("seed")])


def about_the_fresh_seeds(rows: pd.DataFrame) -> str:
    rows = _test_rows(rows)
    seeds = rows["seed"].nunique()
    interval = f"The interval is over {seeds} seeds, paired." if seeds > 1 else ONE_SEED
    return f"{interval} {earlier_measure(rows)}"


def _test_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """The record also has `fresh_seed`'s pair, which was seen before the later seeds were run."""
    later = rows[rows["recipe"] == "later_seed"]
    return later if len(later) else rows


def cannot_be_measured(rows: pd.DataFrame) -> str:
    if (rows["epochs"] * rows["train_images"]).min() < LEAST_IMAGES_SEEN:
        return f"Trained too briefly: on fewer than {LEAST_IMAGES_SEEN:,} images in all."
    if rows["flatness"].isna().any():
        return "These results were stored before the flatness was measured."
    return ""


def earlier_measure(rows: pd.DataFrame) -> str:
    runs = rows.groupby("optimizer")
    high = runs["high_frequency_energy"].sum() / runs["energy"].sum()
    kept = runs["start_kept"].mean()
    return (
        f"High frequencies hold {high['adam']:.0%} of Adam's energy and {high['sgd']:.0%} of "
        f"SGD's. Adam keeps {kept['adam']:.0%} of the random start, and SGD {kept['sgd']:.0%}."
    )


CLAIMS = [
    Claim(
        id="6.1-noisy-filters",
        exhibit="fig_6_1",
        place="Figure 6.1",
        says="Adam leaves AlexNet's first layer noisier than SGD does.",
        statistic=FLATNESS,
        measure=noisier_on_fresh_seeds,
        criterion=above(0),
        controls=NO_CONTROL,
        where={"filter_seed": "fresh"},
        post_hoc="Our first measure, the share of high-frequency energy, was inconclusive: it "
        "takes fine stripes for noise, and counts the random start. We chose this one after "
        "seeing the first seed's filters, so only fresh seeds can test it. One such pair was "
        "inconclusive, and we then declared a test over further seeds, without that pair.",
        earlier=("the share of high-frequency energy", INCONCLUSIVE),
        untestable=cannot_be_measured,
        testable_at="paper",
        detail=about_the_fresh_seeds,
    ),
    Claim(
        id="6.1-noisy-filters-first-seed",
        exhibit="fig_6_1",
        place="Figure 6.1",
        says="In the AlexNets of Table 6.1, Adam's first layer is noisier than SGD's.",
        statistic=FLATNESS,
        measure=noisier,
        criterion=above(0),
        controls=NO_CONTROL,
        where={"recipe": "table_6_1"},
        remark=ONE_SEED,
        post_hoc=SEEN,
        untestable=cannot_be_measured,
        detail=earlier_measure,
        counted=False,
    ),
    Claim(
        id="6.1-noisy-filters-second-recipe",
        exhibit="fig_6_1",
        place="Figure 6.1",
        says="Under a recipe with stronger decay, Adam's first layer of AlexNet is noisier than "
        "SGD's.",
        statistic=FLATNESS,
        measure=noisier,
        criterion=above(0),
        controls=NO_CONTROL,
        where={"recipe": "second_recipe"},
        remark=ONE_SEED,
        post_hoc=SEEN,
        untestable=cannot_be_measured,
        detail=earlier_measure,
        counted=False,
    ),
]
