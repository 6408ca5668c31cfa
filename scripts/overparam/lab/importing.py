"""Imports a study in the same way in every process: under a fixed seed, and watched."""

import os
import sys
from types import ModuleType

from overparam.store import watching
from overparam.store.randomness import seeded
from overparam.store.user_code import import_tracked, track

_notes: dict[str, list[watching.Note]] = {}  # Of what each study's import has read.


def import_study(name: str) -> ModuleType:
    """The study's module. A run that is being watched learns what its import has read."""
    if name not in sys.modules or name not in _notes:
        # Then `torch.cuda.is_available()` does not start CUDA, which would rule out a fork.
        os.environ.setdefault("PYTORCH_NVML_BASED_CUDA_CHECK", "1")
        with watching.watching(track(name).files) as watch, seeded("import"):
            import_tracked(name)
        _notes[name] = watch.notes
    watching.replay(_notes[name])
    return sys.modules[name]
