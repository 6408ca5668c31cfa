"""The command line of `overparam tune`."""

import argparse
import re

from overparam.errors import UserError

# The reader's remedies end with a setting of `custom`, which is a flag here.
SETTING = re.compile(r"custom\.(drop_incomplete_rows|drop|keep|decimal)(?: to true)?(?=\.$)")
TORCH_OUT_OF_MEMORY = "can't allocate memory"  # On the CPU, torch raises a plain RuntimeError.


def tune(arguments: list[str]) -> None:
    """Prints the advice for `arguments`, the first of which is "tune"."""
    given = _parser().parse_args(arguments[1:])

    # These are slow to import, and --help needs none of them.
    from overparam.datasets.regression import Reading
    from overparam.studies.sources import user_file
    from overparam.tune.advice import advice

    path = user_file("tune", given.file)
    reading = Reading(*(getattr(given, name) for name in Reading._fields))
    lines = advice(path, reading, batch_size=given.batch_size, steps=given.steps, raw=given.raw)
    try:
        for line in lines:
            print(_with_flags(line), flush=True)
    except UserError as error:
        raise UserError(_with_flags(str(error))) from None
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and TORCH_OUT_OF_MEMORY not in str(error):
            raise
        raise UserError(
            f"There is not enough memory for {path}. Free some, or pass fewer rows or columns."
        ) from None


def _with_flags(message: str) -> str:
    return SETTING.sub(lambda found: "--" + found[1].replace("_", "-"), message)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="overparam tune",
        description="Recommends torch.optim.SGD's lr and momentum for least squares on your file. "
        "It finds them with no training, and prints them once real runs have passed them.",
    )
    add = parser.add_argument
    add("file", help="a CSV with a header, or an .npz with X and the target")
    add("--target", default="y", help="the target's column or array (default: y)")
    add("--batch-size", type=int, default=32, help="rows in a batch (default: 32)")
    add("--steps", type=int, default=500, help="the steps that you will take (default: 500)")
    add("--raw", action="store_true", help="take the columns as given, constants and counters too")
    add("--drop", nargs="+", action="extend", default=[], metavar="NAME", help="leave columns out")
    add("--keep", nargs="+", action="extend", default=[], metavar="NAME", help="use row counters")
    add("--drop-incomplete-rows", action="store_true", help="leave out rows with a missing value")
    add("--decimal", choices=".,", default=".", metavar="MARK", help="the decimal mark, . or ,")
    return parser
