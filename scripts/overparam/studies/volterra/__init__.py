"""Cheng, Lee and Paquette: mini-batch methods on least squares."""
