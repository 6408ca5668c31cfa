"""Times as a reader would say them."""


def duration(seconds: float) -> str:
    """In whole seconds, minutes or hours."""
    if seconds < 100:
        return f"{max(1, seconds):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 10_000 else f"{seconds / 3600:.0f} h"
