"""The commands that results name."""

from typing import NamedTuple


class Commands(NamedTuple):
    """How to make an exhibit again, and how to make it with unchanged settings on real data."""

    rerun: str
    at_own_scale: str
    at_laptop: str
    at_paper: str
