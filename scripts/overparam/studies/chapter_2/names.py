"""How figures and claims name things."""

SPECTRA = {
    "two_level": "Two levels",
    "polynomial": "Polynomial",
    "logarithmic": "Logarithmic",
    "exponential": "Exponential",
}
