"""Assumption 3: whether the data look unstructured enough for Psi."""

from typing import NamedTuple

import torch
from torch import Tensor

from overparam.numerics.arguments import Array, require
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


def resolvent_check(A: Array, b: Array, *, z: float = -0.5) -> ResolventCheck:
    """Assumption 3 at one real point z < 0 of its contour. Forms an n x n matrix."""
    A, b, *_ = checked(A, b)
    require(len(A) > 1, "A must have 2 rows or more")
    R = resolvent(A, z)
    diagonal = (R.diagonal() - R.diagonal().mean()).abs().max().item()
    largest = off_diagonal(R).max().item()
    return ResolventCheck((R @ b).abs().max().item(), largest, diagonal, len(A) ** -0.25)


def resolvent(A: Tensor, z: float) -> Tensor:
    """(A A^T - z I)^-1 for a real z < 0."""
    require(z < 0, f"z must be below 0, not {z}")
    shifted = A @ A.T
    shifted.diagonal().sub_(z)
    return torch.cholesky_inverse(torch.linalg.cholesky(shifted))


def off_diagonal(R: Tensor) -> Tensor:
    """The magnitudes of the entries above the diagonal."""
    return R[torch.ones_like(R, dtype=torch.bool).triu_(1)].abs_()


def standardised(rows: Tensor) -> Tensor:
    """Each feature centred at equal variance, or 0 if constant; the mean squared row norm is 1."""
    varies = rows.amax(0) > rows.amin(0)
    scores = torch.where(varies, (rows - rows.mean(0)) / rows.std(0), 0)
    return scores * (len(rows) ** 0.5 / scores.norm()) if varies.any() else scores
