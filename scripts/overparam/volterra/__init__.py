"""Cheng, Lee and Paquette: the loss of mini-batch methods on least squares, predicted."""

from overparam.volterra.literal import kernel, predict_general
from overparam.volterra.methods import coefficients
from overparam.volterra.prediction import predict
from overparam.volterra.resolvent import resolvent_check
from overparam.volterra.simulation import simulate, simulate_general
from overparam.volterra.tuning import Tuned, tune

__all__ = [
    "Tuned",
    "coefficients",
    "kernel",
    "predict",
    "predict_general",
    "resolvent_check",
    "simulate",
    "simulate_general",
    "tune",
]
