"""One module per exhibit: DataFrame in, figure or table out. Never imports torch."""
