"""`python -m overparam`: the workflow's jobs, and training without Snakemake."""

import json
import sys

from overparam.pipeline import warm


def main(arguments: list[str]) -> None:
    """Runs one command. A job goes to the build's warm process, where there is one."""
    if arguments[:1] == ["job"] and (status := warm.hand_over(arguments)) is not None:
        sys.exit(status)

    from overparam.pipeline.entry import run

    if arguments[:1] == ["warm"]:
        warm.serve(run, **json.loads(arguments[1]))
    run(arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
