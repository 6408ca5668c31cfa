"""A user's own regression problem."""
