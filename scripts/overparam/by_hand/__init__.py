"""Training that a user starts by hand, without the workflow: `run` and `train-missing`."""
