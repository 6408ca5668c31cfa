"""Which of Table 6.1's two recipes the recorded table shows for each network."""

import pandas as pd


def full_replaces_short(rows: pd.DataFrame) -> pd.DataFrame:
    """Leaves out a network's short runs once it has full ones.

    AlexNet's stay, as `superseded`, to show what the short recipe does. No verdict rests on them.
    """
    trained_in_full = rows["model"].isin(rows.loc[rows["recipe"] == "full", "model"])
    superseded = trained_in_full & (rows["recipe"] == "short")
    return rows.assign(superseded=superseded)[~superseded | (rows["model"] == "alexnet")]
