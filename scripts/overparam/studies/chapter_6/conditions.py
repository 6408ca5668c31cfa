"""The conditions of Theorem 6.3.1, from sections 6.2, 6.4 and 6.7.1, for the power q = 3.

The paper states them as orders of magnitude. We set its constants and logarithms to 1, except for
the constant of s, which the proof of Lemma 6.7.1 gives.
"""

from typing import TYPE_CHECKING, Any

from overparam.review.conditions import Condition, at_least, at_most, equal, less_than

if TYPE_CHECKING:
    import pandas as pd

FITTED_LOSS = 0.25  # The loss is 0.35 where one class is learnt, and the other not yet.


def penalty_limit(examples: Any, dimension: Any) -> Any:
    """lambda_0 = 1 / (n sqrt(d)). Section 6.2 allows any weight decay below it."""
    return 1 / (examples * dimension**0.5)


def of_theorem_6_3_1(rows: "pd.DataFrame") -> list[Condition]:
    n, d, s, m = (rows[name] for name in ("examples", "dimension", "sparsity", "width"))
    sigma_p, sigma_0 = rows["noise_deviation"], rows["initial_deviation"]
    alpha, penalty = rows["feature_noise"], rows["penalty"]
    return [
        at_least("d ≥ n⁴", d, n**4),
        at_most("s ≤ √d / (2n²)", s, d**0.5 / (2 * n**2)),
        at_least("s ≫ 1, which we read as s ≥ 10", s, 10),
        Condition("m = polylog(n), with any degree", f"m = {m.max()}", True),
        equal("σ_p = 1 / √s", sigma_p, s**-0.5),
        equal("σ₀ = d^(-1/4)", sigma_0, d**-0.25),
        less_than("σ₀ < 1 / (s σ_p)", sigma_0, 1 / (s * sigma_p)),
        at_least("α ≥ σ_p", alpha, sigma_p),
        at_least("α ≥ max((s σ_p)⁻², σ₀²)", alpha, ((s * sigma_p) ** -2).clip(lower=sigma_0**2)),
        less_than("α < s σ_p² / n", alpha, s * sigma_p**2 / n),
        less_than("λ < λ₀ = 1 / (n √d)", penalty, penalty_limit(n, d)),
        less_than("λ < σ₀ σ_p / n", penalty, sigma_0 * sigma_p / n),
        less_than(
            "η < λ σ₀³ σ_p³, a step size that no run can afford",
            rows["step_size"],
            penalty * (sigma_0 * sigma_p) ** 3,
        ),
    ]
