"""Snakemake's console for overparam: one line for each job and, on a terminal, the time left.

Snakemake imports every installed plug-in whenever it starts, so this one imports little, and
nothing of overparam until it is chosen. The workflow speaks to it through log records: one with
`job_seconds`, each job's estimate by its id, starts the short form with its message, and one with
`jobs_ended` ends it.
"""

import logging
import sys
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

BAR = "{percentage:3.0f}% |{bar:20}| {elapsed}, about {remaining} left\r"
ROUTINE = (LogEvent.JOB_STARTED, LogEvent.JOB_FINISHED, LogEvent.PROGRESS)
RED = "\033[31m{}\033[0m"


def _check_settings() -> None:
    """Snakemake is about to read the user's settings, and would not say where a mistake is.

    The installed package does this, and is then forgotten: a clone's Snakefile must get the
    package in that clone.
    """
    before = set(sys.modules)
    from overparam.errors import UserError
    from overparam.settings.files import check_command_line

    try:
        check_command_line(sys.argv[1:])
    except UserError as error:
        sys.exit(f"overparam: {error}")
    for name in sys.modules.keys() - before:
        if name.partition(".")[0] == "overparam":
            del sys.modules[name]


class LogHandler(LogHandlerBase):
    """Prints what Snakemake would, but less while jobs run. `--verbose` leaves it all in."""

    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        _check_settings()
        self._stream = sys.stdout if self.common_settings.stdout else sys.stderr
        self._seconds: dict[int, float] = {}
        self._begun: set[int] = set()
        self._bar: Any = None
        # Snakemake's opening lines wait here, and are dropped if jobs start.
        self._opening: list[str] | None = None
        if not (self.common_settings.verbose or self.common_settings.dryrun):
            self._opening = []

    def emit(self, record: logging.LogRecord) -> None:
        facts = vars(record)
        if "job_seconds" in facts:
            self._start(facts["job_seconds"])
        elif "jobs_ended" in facts:
            self._end()
        elif self._bar is not None and facts.get("event") == LogEvent.JOB_FINISHED:
            self._bar.update(self._seconds.get(facts["job_id"], 0))
        if (text := self._text(record)) in ("", "None"):
            return
        if self._opening is not None and record.levelno == logging.INFO:
            self._opening.append(text)
            return
        self._show_opening()
        if record.levelno >= logging.ERROR and self._has_colour():
            text = RED.format(text)
        if self._bar is None:
            print(text, file=self._stream, flush=True)
        else:
            self._bar.write(text, file=self._stream)

    def close(self) -> None:
        self._show_opening()
        self._end()
        super().close()

    def _show_opening(self) -> None:
        if self._opening:
            print(*self._opening, sep="\n", file=self._stream, flush=True)
            self._opening.clear()

    def _text(self, record: logging.LogRecord) -> str:
        facts, running = vars(record), self._bar is not None
        event = facts.get("event")
        if self.common_settings.verbose:
            return self.format(record)
        if event == LogEvent.JOB_INFO and facts["rule_msg"]:  # The message has the reason.
            self._begun.add(facts["jobid"])
            count = f"[{len(self._begun)}/{len(self._seconds)}] " if running else ""
            return f"{count}{facts['rule_name']}: {facts['rule_msg']}"
        if (
            running
            and "job_seconds" not in facts
            and (event in (*ROUTINE, LogEvent.JOB_INFO) or _is_remark(record))
        ):
            return ""
        return self.format(record)

    def _start(self, seconds: dict[int, float]) -> None:
        from tqdm import tqdm

        self._seconds, self._opening = seconds, None
        # `disable=None` shows the bar only on a terminal.
        total = sum(seconds.values())
        self._bar = tqdm(total=total, bar_format=BAR, smoothing=0, leave=False, disable=None)

    def _end(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None

    def _has_colour(self) -> bool:
        return self._stream.isatty() and not self.common_settings.nocolor


def _is_remark(record: logging.LogRecord) -> bool:
    """Whether Snakemake itself, and not an executor's plug-in, only says what it is doing."""
    by_snakemake = record.pathname.startswith(f"{sys.modules['snakemake'].__path__[0]}/")
    return by_snakemake and record.levelno == logging.INFO and not vars(record).get("event")
