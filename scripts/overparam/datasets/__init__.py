"""Verified files to arrays."""
