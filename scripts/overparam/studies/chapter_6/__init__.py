"""Chapter 6: Adam against gradient descent."""
