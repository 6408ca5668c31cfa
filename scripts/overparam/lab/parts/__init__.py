"""The grids, statistics, data and models that a study may call."""
