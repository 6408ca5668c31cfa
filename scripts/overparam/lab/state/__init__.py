"""The state of a user's run: its random numbers, and the checkpoints of its loops."""
