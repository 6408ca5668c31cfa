"""Which of Table 6.1's runs the recorded table shows for each network."""

import pandas as pd


def better_replaces_lesser(rows: pd.DataFrame) -> pd.DataFrame:
    """Leaves out a network's short runs once it has full ones, and shows a run only once.

    A run that several settings share goes with those that made most of its network's runs.
    AlexNet's short runs stay, as `superseded`, to show what the short recipe does. No verdict rests
    on them.
    """
    rows = rows.reset_index(drop=True)
    made_together = rows.groupby(["model", "recorded_with"])["run_key"].transform("size")
    most_first = made_together.sort_values(ascending=False, kind="stable").index
    rows = rows.loc[most_first].drop_duplicates("run_key")
    trained_in_full = rows["model"].isin(rows.loc[rows["recipe"] == "full", "model"])
    superseded = trained_in_full & (rows["recipe"] == "short")
    kept = rows.assign(superseded=superseded)[~superseded | (rows["model"] == "alexnet")]
    return kept.sort_values(["model", "recipe"], kind="stable")
