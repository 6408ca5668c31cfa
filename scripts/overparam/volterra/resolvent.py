"""Assumption 3: whether the data look unstructured enough for Psi."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from overparam.numerics.arguments import Array, require
from overparam.numerics.products import product
from overparam.volterra.problem import checked


class ResolventCheck(NamedTuple):
    """The left sides of Assumption 3's items 1 to 3, and n^-1/4, below which they must be."""

    target: float
    off_diagonal: float
    diagonal: float
    limit: float

    @property
    def holds(self) -> bool:
        """Whether all three are below the limit."""
        return max(self.target, self.off_diagonal, self.diagonal) < self.limit


def resolvent_check(A: Array, b: Array, *, z: complex = -0.5) -> ResolventCheck:
    """Assumption 3 at one point z, below 0 or off the real line. It forms an n x n matrix.

    With R = (A A^T - z I)^-1, the result has the largest magnitudes in R b (`target`), off R's
    diagonal (`off_diagonal`) and on that diagonal less its mean (`diagonal`). It `holds` if all
    three are below `limit`, n^-1/4.

    A and b are taken as given, and the answer depends on their scale. First divide A by its
    spectral norm and b by its length, as Assumption 1 allows. The assumption is asymptotic and only
    sufficient, so Psi can be accurate where it fails. To test Psi itself, use `simulate`.
    """
    A, b, *_ = checked(A, b)
    require(len(A) > 1, "A must have 2 rows or more")
    require(z.imag or z.real < 0, f"z must be below 0 or off the real line, not {z}")
    values, vectors = torch.linalg.eigh(A @ A.T)
    R = resolvent(values, vectors, z)
    diagonal = (R.diagonal() - R.diagonal().mean()).abs().max().item()
    target, largest = (R @ b.to(R)).abs().max().item(), off_diagonal(R).max().item()
    return ResolventCheck(target, largest, diagonal, len(A) ** -0.25)


def resolvent(values: Tensor, vectors: Tensor, z: complex) -> Tensor:
    """(M - z I)^-1, from the eigenvalues of M and its eigenvectors as columns."""
    gaps = values - z.real
    scaled = vectors / (gaps**2 + z.imag * z.imag)
    real = product(scaled * gaps, vectors.T)
    return torch.complex(real, product(scaled * z.imag, vectors.T)) if z.imag else real


def contour(norm: float, points: int) -> list[complex]:
    """Evenly spaced on the upper half of Assumption 3's contour, 1/2 from [0, 1 + |A|^2].

    On the lower half the resolvent is the conjugate, and has entries of the same size.
    """
    end, bend = 1 + norm**2, math.pi / 4
    lengths = torch.linspace(-bend, end + bend, points, dtype=torch.float64)
    nearest = lengths.clamp(0, end)
    around = nearest + 0.5j * torch.exp(-2j * (lengths - nearest))
    return [complex(z.real, round(z.imag, 12)) for z in around.tolist()]


def off_diagonal(R: Tensor) -> Tensor:
    """The magnitudes of the entries above the diagonal."""
    return R[torch.ones_like(R, dtype=torch.bool).triu_(1)].abs()


def standardised(rows: Tensor) -> Tensor:
    """Each feature centred at equal variance, or 0 if constant; the mean squared row norm is 1."""
    varies = rows.amax(0) > rows.amin(0)
    scores = torch.where(varies, (rows - rows.mean(0)) / rows.std(0), 0)
    return scores * (len(rows) ** 0.5 / scores.norm()) if varies.any() else scores
