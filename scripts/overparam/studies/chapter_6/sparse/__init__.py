"""Theorem 6.3.1 at the sizes that it requires, where d is in the billions."""
