"""Runs' rows in, an exhibit's rows out, for the exhibits that show more than their runs hold."""
