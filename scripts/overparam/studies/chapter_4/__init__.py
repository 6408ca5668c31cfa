"""Chapter 4: gradient descent on deep ReLU networks."""
