"""How figures and claims name things."""

METHODS = {
    "sgd": "SGD",
    "momentum": "Heavy-ball momentum",
    "nesterov": "Nesterov",
    "nesterov_convex": "Nesterov, convex form",
    "decaying": "Momentum, decaying step",
}
