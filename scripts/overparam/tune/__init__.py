"""`overparam tune`: a learning rate and a momentum for a user's data."""
