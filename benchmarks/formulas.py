"""The exact formulas, against simulation and against the literal kernel."""

import numpy as np
import torch

from benchmarks.timing import best_times, report
from overparam import volterra
from overparam.linear.problem import power_law
from overparam.linear.tuning import step_size_grid, tail_average
from overparam.numerics.seeding import generator
from overparam.volterra import literal, prediction
from overparam.volterra.gaussian import draw_problem
from overparam.volterra.methods import schedule
from overparam.volterra.problem import checked, decompose


def sweep() -> None:
    """Figure 3.1's 200 step sizes and three targets, for one spectrum and N = 500."""
    d, n, runs = 200, 500, 20
    lam, targets = power_law(d, 1), torch.stack([power_law(d, decay) for decay in (0, 1, 10)])
    grid = step_size_grid(lam, 200)

    def simulated() -> torch.Tensor:
        draws, scale = generator("sweep"), lam.sqrt().float()
        error = -targets.float().repeat_interleave(len(grid), 0).repeat(runs, 1, 1)
        gamma, total = grid.float().repeat(len(targets))[:, None], torch.zeros_like(error)
        for t in range(n):
            if t >= n // 2:
                total += error
            x = scale * torch.randn(runs, 1, d, generator=draws)
            residual = torch.randn(runs, 1, 1, generator=draws) - (x @ error.mT).mT
            error.addcmul_(gamma * residual, x)
        return ((total / (n - n // 2)) ** 2 @ lam.float() / 2).view(runs, len(targets), -1)

    def exact() -> torch.Tensor:
        weights = tail_average(lam, grid, n)
        return torch.stack([weights.risk(w_star, 1) for w_star in targets])

    (slow, fast), (sampled, risks) = best_times(simulated, exact)
    tuned = sampled[:, range(len(targets)), risks.argmin(1)]
    same = ((tuned.mean(0) - risks.amin(1)).abs() < 4 * tuned.std(0) / runs**0.5).all()
    report("Figure 3.1's sweep, against batched simulation", slow, fast, same=same)


def psi() -> None:
    """200 steps at d = 1,000, the decomposition aside."""
    drawn = draw_problem(1000, 1000, signal=1, noise=0.25, start=1, generator=generator("psi"))
    modes = decompose(checked(drawn.A, drawn.b, 0.01, drawn.x0))
    c = torch.from_numpy(
        volterra.coefficients(method="momentum", step_size=0.3, steps=200, momentum=0.7)
    )
    (slow, fast), (expected, found) = best_times(
        lambda: literal.solve(modes, c, 0.5),
        lambda: prediction.evolve(modes, schedule("momentum", 0.3, 200, 0.7), 0.5),
    )
    report(
        "Psi, against the literal kernel", slow, fast, same=np.allclose(expected, found, rtol=1e-9)
    )


def long_psi() -> None:
    """10,000 steps at n = d = 2,000, the decomposition included."""
    drawn = draw_problem(2000, 2000, signal=1, noise=0.25, start=1, generator=generator("psi"))
    [seconds], _ = best_times(
        lambda: volterra.predict(
            drawn.A,
            drawn.b,
            method="nesterov",
            step_size=0.3,
            momentum=0.7,
            batch_fraction=0.5,
            steps=10_000,
            penalty=0.01,
            x0=drawn.x0,
        ),
        repeats=1,
    )
    print(f"Psi for 10,000 steps at n = d = 2,000, decomposition included: {seconds:.1f} s")
