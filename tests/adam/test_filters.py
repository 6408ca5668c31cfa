"""The measure of how noisy a filter is."""

import numpy as np
import pytest

from overparam.adam.filters import energies, log_flatness, without_start

NOISE = np.random.default_rng(0).normal(size=(2, 40, 3, 11, 11))
FINE_STRIPES = np.broadcast_to(np.cos(2.4 * np.arange(11)), (40, 3, 11, 11))


def test_fine_stripes_have_high_frequencies_and_are_not_noise():
    (stripes_high, stripes), (noise_high, noise) = energies(FINE_STRIPES), energies(NOISE[0])
    assert stripes_high.sum() / stripes.sum() > noise_high.sum() / noise.sum()
    flatness = [log_flatness(FINE_STRIPES + size * NOISE[0]).mean() for size in (0.1, 0.5, 100)]
    assert flatness == sorted(flatness)
    # White noise's power in three channels has a gamma distribution: digamma(3) - log(3).
    assert flatness[-1] == pytest.approx(-0.176, abs=0.03)


def test_how_much_of_its_start_a_filter_keeps_does_not_matter():
    learnt, start = FINE_STRIPES + 0.1 * NOISE[0], NOISE[1]
    kept = np.linspace(0, 3, 40).reshape(-1, 1, 1, 1)
    assert without_start(learnt + kept * start, start) == pytest.approx(
        without_start(learnt, start)
    )
    assert np.corrcoef(without_start(learnt, start).ravel(), learnt.ravel())[0, 1] > 0.99
