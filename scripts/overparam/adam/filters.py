"""Numbers for how "noisy" convolution filters look."""

import numpy as np
from numpy.typing import NDArray

HIGH_FREQUENCY = 0.25  # Cycles per pixel: half of the highest that an image can hold.


def energies(filters: NDArray[np.floating]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each filter's energy above `HIGH_FREQUENCY`, and in all.

    The shape is (filters, channels, size, size).
    White noise has about 0.8 of its energy there, and a constant filter none.
    """
    energy = (np.abs(np.fft.fft2(filters.astype(np.float64), norm="ortho")) ** 2).sum(axis=1)
    frequency = np.fft.fftfreq(filters.shape[-1])
    high = np.hypot(frequency[:, None], frequency) > HIGH_FREQUENCY
    return energy[:, high].sum(axis=1), energy.sum(axis=(1, 2))


def without_start(
    filters: NDArray[np.floating], start: NDArray[np.floating]
) -> NDArray[np.float64]:
    """Each filter less its projection on the random filter from which it started."""
    filters, start, axes = filters.astype(np.float64), start.astype(np.float64), (1, 2, 3)
    kept = (filters * start).sum(axes, keepdims=True) / (start**2).sum(axes, keepdims=True)
    return np.asarray(filters - kept * start)


def log_flatness(filters: NDArray[np.floating]) -> NDArray[np.float64]:
    """The log of each filter's spectral flatness: its power's geometric mean over its mean.

    White noise is near 0. A blob, an edge or a stripe, however fine, is far below 0, since it has
    few frequencies. A Hann window keeps the filter's borders from counting as noise.
    """
    hann = np.hanning(filters.shape[-1] + 2)[1:-1]
    power = (np.abs(np.fft.fft2(filters * np.outer(hann, hann))) ** 2).sum(axis=1)
    power += np.finfo(float).tiny  # A filter that learnt nothing is flat.
    return np.asarray(np.log(power).mean(axis=(1, 2)) - np.log(power.mean(axis=(1, 2))))
