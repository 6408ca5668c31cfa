"""Keeps a user's code to its inputs, in a folder and a process of its own."""
