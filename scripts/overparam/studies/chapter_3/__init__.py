"""Chapter 3: SGD against ridge regression."""
