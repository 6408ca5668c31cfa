"""A study in the user's own file. `overparam.lab` has the names that such a file uses."""
