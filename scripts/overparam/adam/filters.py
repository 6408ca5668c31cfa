"""A number for how "noisy" convolution filters look."""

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
