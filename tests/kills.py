"""Kills a build that a test started, or its job."""

import contextlib
import os
import re
import signal
import time

import psutil

ALEXNET = {"image_classifiers": {"models": ["alexnet"], "alexnet": {"epochs": 5}}}


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


def kill(build, victim):
    """`victim` is "snakemake", "job" or "both". Returns the processes that may outlive it."""
    family = psutil.Process(build.pid).children(recursive=True)
    with contextlib.suppress(ProcessLookupError):
        if victim == "both":
            os.killpg(build.pid, signal.SIGKILL)
    for process in [psutil.Process(build.pid), *family]:
        with contextlib.suppress(psutil.Error):
            words = " ".join(process.cmdline())
            if (
                "job"
                if re.search("overparam (compute|gather|draw|judge|page|serve)", words)
                else "snakemake"
            ) == victim:
                process.kill()
    build.wait()
    return family
