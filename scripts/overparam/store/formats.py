"""The format version that every stored file carries."""

from overparam.errors import UserError

FORMAT_VERSION = 1


def refuse_newer(version: int, what: object) -> None:
    """Stops at a file that a later release wrote, and leaves it as it is."""
    if version > FORMAT_VERSION:
        raise UserError(
            f"{what} has format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade overparam to open it."
        )
