"""The columns that a user's rows get from us."""

# What `lab.train_cubic_cnn` returns.
TRAINING = {
    *("iteration", "loss", "feature_learning", "noise_memorisation"),
    *("train_error", "test_error", "diverged"),
}
# What every row gets. A user's argument or result cannot have one of these names.
RESERVED = {
    *("run_key", "settings", "data_checksum", "code_digest", "versions", "hardware", "threads"),
    *("peak_megabytes", "wall_seconds", "cpu_seconds", "format_version", "experiment"),
    *("description", "scale", "data", "stand_in", "stand_in_note", "stand_in_alike", "addition"),
    *("rounded", "reduced", "changed", "adjusted", "choices", "recorded_with", "by_user"),
    *("study", "function", "source", "exhibit"),
}
