"""The form of the estimates in each study's `costs.py`. None of them bears on a result."""

from typing import TypedDict


class Cost(TypedDict):
    """A run's seconds on one core, and the bytes of its arrays by the settings that size them."""

    seconds: float
    memory: dict[str, float]
