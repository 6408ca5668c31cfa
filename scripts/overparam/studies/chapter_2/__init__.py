"""Chapter 2: the risk of averaged SGD."""
