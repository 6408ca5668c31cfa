"""Chapter 5: how much width is enough."""
