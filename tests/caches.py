"""A build is a new process. Tests that share one start each build by clearing what it has read."""

import importlib
import sys
from pathlib import Path

from overparam.lab.keys import inputs, installed, user_code
from overparam.store import sources


def forget_the_users_files():
    for name in [name for name in sys.modules if name.partition(".")[0] in user_code._tops]:
        if origin := getattr(sys.modules.pop(name), "__file__", None):
            sources._read.pop(Path(origin), None)
    for path in user_code.tracked:
        sources._read.pop(path, None)
    for known in (user_code.tracked, user_code._tops, user_code.set_on_import):
        known.clear()
    of_packages = installed.version, installed._providers, installed._all
    for cached in (user_code._followed, inputs.as_planned, *of_packages):
        cached.cache_clear()
    user_code.starting_path[:] = sys.path
    importlib.invalidate_caches()
