"""The published points of Figure 2. They are shown and judged as the paper's, never as ours."""

# Figure 2 of C. Paquette and E. Paquette, "High-dimensional Optimization", read from the PDF's
# vector coordinates. Its caption is nearly that of the Volterra paper's Figure 2, so it is very
# probably the same figure. Each series has its printed slope and its points at n = 2^5 to 2^12.
RESOLVENT = {
    "cifar": (-0.28, (0.192, 0.161, 0.124, 0.101, 0.079, 0.07, 0.066, 0.048)),
    "cifar_features": (-0.2, (0.161, 0.16, 0.118, 0.096, 0.077, 0.07, 0.082, 0.064)),
    "mnist": (0.06, (0.373, 0.336, 0.38, 0.387, 0.407, 0.43, 0.447, 0.474)),
    "mnist_cut": (-0.35, (0.373, 0.336, 0.38, 0.262, 0.192, 0.148, 0.108, 0.068)),
    "mnist_features_cut": (-0.1, (0.084, 0.082, 0.097, 0.098, 0.112, 0.093, 0.068, 0.043)),
}
RESOLVENT_SAMPLES = tuple(2**k for k in range(5, 13))
