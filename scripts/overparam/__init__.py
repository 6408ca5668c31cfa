"""Rebuilds and judges the exhibits of Zou (2022) and of Cheng, Lee and Paquette."""

__version__ = "1.0.0"
