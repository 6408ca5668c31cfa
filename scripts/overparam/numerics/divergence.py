"""The one definition of a diverged run."""

BLOW_UP = 1000.0


def has_diverged(loss: float, initial_loss: float) -> bool:
    """Whether `loss` is NaN or more than `BLOW_UP` times the initial loss."""
    return not loss <= BLOW_UP * initial_loss
