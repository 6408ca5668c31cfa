"""The conditions on the data that the Volterra paper's Figure 2 does not plot."""

from collections.abc import Sequence

import torch
from torch import Tensor


def left_sides(A: Tensor, b: Tensor, x0: Tensor, points: Sequence[complex]) -> dict[str, float]:
    """The largest value of each condition's left side, over `points` and their conjugates.

    A is first scaled to the norm 1, as Assumption 1 allows.
    With R(z) = (A A^T - z I)^-1, each must be below n^-1/4 by some power of n:

        target     |(R b)_i|                          Assumption 3, item 1
        diagonal   |R_ii - tr R / n|                  Assumption 3, item 3
        start      |(R A x0)_i|                       Assumption 4
        statistic  |K_ii - tr K / n|                  Assumption 5 for S = I, where
                                                      K = A A^T R(z) R(y)
    """
    values, vectors = torch.linalg.eigh(A @ A.T)
    A, values = A / values[-1].sqrt(), values / values[-1]
    z = torch.tensor(points, dtype=torch.complex128)
    inverse = 1 / (values[:, None] - z)  # The eigenvalues of R, with one column for each point.

    def largest(matrix: Tensor, columns: Tensor) -> float:
        return torch.hypot(matrix @ columns.real, matrix @ columns.imag).max().item()

    off_mean = vectors**2 - 1 / len(A)  # Turns eigenvalues into the diagonal less its mean.
    pairs = inverse[:, :, None] * torch.cat([inverse, inverse.conj()], dim=1)[:, None, :]
    return {
        "target": largest(vectors, inverse * (b @ vectors)[:, None]),
        "diagonal": largest(off_mean, inverse),
        "start": largest(vectors, inverse * (A @ x0 @ vectors)[:, None]),
        "statistic": largest(off_mean, values[:, None] * pairs.flatten(1)),
    }
