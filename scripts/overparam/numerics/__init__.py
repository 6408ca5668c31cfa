"""What all the mathematics shares: checks, seeds, products and divergence."""
