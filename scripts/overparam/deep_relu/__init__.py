"""Chapters 4 and 5: gradient descent on deep ReLU networks."""
