"""Table 5.1 has no experiment. Its entries are read from a data file."""

from pathlib import Path

import pandas as pd


def published_bounds(*, data: Path) -> pd.DataFrame:
    """One row per published result."""
    return pd.read_csv(data, keep_default_na=False, encoding="utf-8-sig")
