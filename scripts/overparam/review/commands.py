"""The commands that results name."""

from typing import NamedTuple


class Commands(NamedTuple):
    """How to make an exhibit again, and how to make it at each scale so that it tests claims."""

    rerun: str
    at_own_scale: str
    at_laptop: str
    at_paper: str
