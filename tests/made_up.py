"""For each exhibit, made-up rows on which its claims hold, or on which they fail."""

from itertools import product

import numpy as np
import pandas as pd

from overparam.studies.chapter_2.exhibits import SPECTRA
from overparam.studies.chapter_3.exhibits import THEOREMS
from overparam.studies.chapter_6.cifar10.exhibits import MODELS
from overparam.studies.volterra.exhibits import METHODS, RESOLVENT

SIZES, SEEDS = [100, 400, 1600], [0, 1, 2]


def grid(**axes):
    frame = pd.DataFrame(product(*axes.values()), columns=list(axes))
    return frame.assign(wobble=1 + 0.001 * np.random.default_rng(0).normal(size=len(frame)))


def ridge(holds):
    f = grid(spectrum_decay=[1, 2], target_decay=[0, 10], n_sgd=SIZES)
    n = (3 * f.n_sgd if holds else f.n_sgd**0.5) * f.wobble
    return f.assign(n_ridge=n, n_ridge_low=0.9 * n, n_ridge_high=1.1 * n)


def descent(holds):
    f = grid(dataset=["mnist", "cifar10", "mnist_wide"], width=SIZES, seed=SEEDS)
    f = f.assign(for_equal_loss=True, for_equal_iterations=True, share_of_rises=0.0)
    f = f.assign(final_loss=0.05, ordered_from=1, common_iteration=100)
    value = f.width ** (-0.5 if holds else 0.5) * f.wobble
    return f.assign(
        iterations_to_common_loss=value,
        at_common_loss=value,
        at_common_iteration=value,
    )


def width(holds):
    f = grid(samples=SIZES, seed=SEEDS)
    f = f.assign(max_width=128)
    return f.assign(least_width=(np.log(f.samples) if holds else f.samples**1.2) * f.wobble)


def accuracy(holds):
    f = grid(
        model=MODELS,
        optimizer=["sgd", "adam"],
        recipe=["full"],
        superseded=[False],
        weight_decay=[0],
    )
    right = np.where((f.optimizer == "sgd") == holds, 900, 800)
    return f.assign(seed=0, test_accuracy=right / 10, correct=[np.arange(1000) < n for n in right])


def filters(holds):
    f = grid(
        recipe=["table_6_1", "second_recipe", "fresh_seed"],
        optimizer=["sgd", "adam"],
        filter=range(64),
    )
    return f.assign(
        filter_seed=np.where(f.recipe == "fresh_seed", "fresh", "first"),
        flatness=np.where((f.optimizer == "adam") == holds, -2, -3) * f.wobble,
        learnt_energy=1.0,
        seed=0,
    )


def errors(holds):
    f = grid(optimizer=["adam", "gd"], seed=SEEDS)
    return f.assign(
        train_error=0.0 if holds else 0.1,
        test_error=np.where(f.optimizer == "adam", 0.9, 0) if holds else 0.3,
    )


def curves(holds):
    f = grid(optimizer=["adam", "gd"], seed=SEEDS, iteration=range(101))
    t, adam = f.iteration / 100, f.optimizer == "adam"
    rise = np.tanh(8 * t)
    feature = np.where(adam, np.minimum(t, 0.1 - t), rise) if holds else np.where(adam, 2 - t, t)
    noise = np.where(adam, rise, 0.001) if holds else t
    return f.assign(feature_learning=feature, noise_memorisation=noise)


def bands(holds):
    f = grid(series=METHODS, samples=SIZES, problem=SEEDS, run=range(10), step=[0, 1])
    f = f.assign(method=f.series, psi=1.0, omega=1.0, panel="gaussian")
    value = f.wobble + (f.samples**-0.5 if holds else f.samples / 1000)
    tuning = grid(step_size=[0.1, 0.2], momentum=[0], run=range(5)).assign(panel="tuning")
    tuning = tuning.assign(
        psi=tuning.step_size, loss=tuning.step_size ** (1 if holds else -1) * tuning.wobble
    )
    digits = grid(run=range(10), step=[0, 1, 2]).assign(panel="digits", psi=1.0)
    digits = digits.assign(loss=digits.wobble + (0 if holds else 0.2) * (-1) ** digits.step)
    return pd.concat([f.assign(loss=value, statistic=value), digits, tuning], ignore_index=True)


def resolvent(holds):
    f = grid(series=RESOLVENT, samples=SIZES, draw=SEEDS)
    value = f.samples ** np.where((f.series == "mnist") == holds, 0, -0.4) * f.wobble
    return f.assign(value=value, contour_value=value, paper_value=value * (1.2 if holds else 2))


def bounds(holds):
    upper = 4 if holds else 0.9
    f = grid(averaging=["all", "tail"], part=["bias", "variance"])
    return f.assign(exact=1, upper=upper, large_step=upper, crude=upper, lower=1 / upper)


def rates(holds):
    f = grid(case=SPECTRA, steps=[2**24, 2**28, 2**32], panel=["stepped", "limit", "slack"])
    risk = f.steps ** (-0.6 if holds else -0.1)
    f = f.assign(
        part="bias", exact=risk, upper=9 * risk, lower=0.1 * risk if holds else 1 / f.steps
    )
    return f.assign(rate=f.steps**-0.5, risk=risk, risk_longer=risk * (1 if holds else 1.1))


def inflation(holds):
    f = grid(theorem=THEOREMS, size=SIZES, seed=SEEDS)
    return f.assign(ridge_risk=1.0, sgd_risk=f.wobble * f["size"] ** (0 if holds else 1))


def ntrf(holds):
    f = grid(
        panel=["optimisation", "linearisation", "generalisation", "online"],
        samples=SIZES,
        seed=SEEDS,
    )
    value = f.samples ** (-1.2 if holds else 0.2) * f.wobble
    f = f.assign(width=f.samples, linearisation_error=value, gd_error=value, online_error=value)
    return f.assign(ntrf_loss=0.01, ntrf_gap=0, gd_loss=(0.02 if holds else 0.6) * f.wobble)


def convex(holds):
    f = grid(model=["linear", "cnn"], optimizer=["adam", "gd"], seed=SEEDS, iteration=[1])
    apart = (f.optimizer == "adam") & ((f.model == "cnn") == holds)
    return f.assign(distance=1e-5 if holds else 0.1, test_error=0.9 * apart)


def sweep(holds):
    f = grid(
        swept=["batch_size", "feature_noise", "penalty"],
        value=[2, 100, 200],
        optimizer=["adam", "sign", "gd"],
        seed=SEEDS,
    )
    fails = (f.optimizer != "gd") & ((f.value > 2) | (f.swept == "penalty"))
    f["value"] = f.value * np.where(f.swept == "penalty", 1e-6, 1)
    return f.assign(examples=200, dimension=1000, test_error=0.9 * fails * holds)


def seeds(holds):
    f = grid(
        case=["full_batch", "mini_batch", "linear"], optimizer=["adam", "sign", "gd"], seed=SEEDS
    )
    fails = (f.optimizer != "gd") & (f.case != "linear") & holds
    return f.assign(test_error=0.9 * fails, feature_rate=1.0, noise_rate=(1 + 8 * fails) * f.wobble)


def overlap(holds):
    f = grid(point=["least_in_batches", "largest_in_batches"], optimizer=["adam", "gd"], seed=SEEDS)
    fails = f.point.eq("largest_in_batches") & f.optimizer.eq("adam") & holds
    return f.assign(test_error=0.9 * fails, train_error=0.0, dimension=8000)


def sparse(holds):
    """At n = 10, with every condition of Theorem 6.3.1 met."""
    f = grid(optimizer=["adam", "sign", "gd"], penalty=[1e-7, 1e-6], seed=range(10))
    f = f.assign(examples=10, dimension=6.4e9, sparsity=400, width=10, step_size=1e-20)
    f = f.assign(gradient_bound=0.01, gradient_size=0.001)
    f = f.assign(noise_deviation=0.05, feature_noise=0.05, initial_deviation=6.4e9**-0.25)
    f = f.assign(swept=f.penalty < 1e-6, below_limit=True, converged=True, train_error=0, loss=0)
    return f.assign(test_error=1.0 * ((f.optimizer != "gd") == holds))


def orders(holds):
    f = grid(size=SIZES, seed=SEEDS)
    ratio = f.wobble * f["size"] ** (0 if holds else 1)
    return f.assign(worst_ratio=ratio, ridge_order=ratio, ridge_risk=1)


def assumptions(holds):
    f = grid(dataset=["cifar10", "mnist"], random_features=[0, 20], samples=SIZES, draw=SEEDS)
    value = f.wobble * f.samples ** (-0.5 if holds else 0)
    return f.assign(target=value, diagonal=value, start=value, statistic=value)


def gradients(holds):
    f = grid(width=SIZES, seed=SEEDS)
    value = f.wobble * f.width ** (0 if holds else 1)
    return f.assign(loss=value, last_ratio=1 / value, largest_ratio=value)


def separation(holds):
    f = grid(proposition=["5.4.2", "5.4.4", "5.4.6"], margin=[0.1, 0.4], examples=SIZES, seed=SEEDS)
    factor = np.where(f.proposition == "5.4.6", f.examples**1.5, 1 / f.margin)
    least = f.wobble * factor ** (1 if holds else 2)
    return f.assign(panel="least radius", factor=factor, radius=5 * factor, least_radius=least)


ROWS = {
    "theory_seeds": seeds,
    "theory_overlap": overlap,
    "theory_sparse": sparse,
    "theory_assumptions": assumptions,
    "theory_orders": orders,
    "theory_gradients": gradients,
    "theory_separation": separation,
    "fig_3_1": ridge,
    "fig_4_1": descent,
    "fig_4_2": descent,
    "fig_4_3": descent,
    "fig_5_1": width,
    "table_6_1": accuracy,
    "fig_6_1": filters,
    "table_6_2": errors,
    "fig_6_2": curves,
    "volterra_fig_1": bands,
    "volterra_fig_2": resolvent,
    "volterra_fig_3": bands,
    "theory_bounds": bounds,
    "theory_rates": rates,
    "theory_inflation": inflation,
    "theory_ntrf": ntrf,
    "theory_convex": convex,
    "theory_adam_sweep": sweep,
    "theory_volterra": bands,
}
