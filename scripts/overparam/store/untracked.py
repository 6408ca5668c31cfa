"""What takes the place of a `Tracker` in a run that keeps no checkpoint."""

from typing import Any

from tqdm import tqdm


class Untracked:
    """Stores nothing. It shows the run's progress on `bar`, if one is given."""

    def __init__(self, bar: "tqdm[Any] | None" = None) -> None:
        self.bar, self.status = bar, ""

    def resume(self) -> None:
        return None

    def update(self, done: int, total: int, state: dict[str, Any], *, save: bool = False) -> None:
        if self.bar is not None:
            self.bar.total = total
            self.bar.set_postfix_str(self.status, refresh=False)
            self.bar.update(done - self.bar.n)
