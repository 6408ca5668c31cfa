"""The names of the columns that overparam adds to a run's rows."""

from overparam.store.machine import CIRCUMSTANCES

# What every row gets. A user's argument or result cannot have one of these names.
RESERVED = {
    *CIRCUMSTANCES,
    *("run_key", "settings", "data_checksum", "code_digest", "format_version", "experiment"),
    *("description", "scale", "data", "stand_in", "stand_in_note", "stand_in_alike", "addition"),
    *("rounded", "reduced", "changed", "adjusted", "choices", "from_record", "by_user"),
    *("study", "function", "source", "exhibit", "not_finite"),
}
