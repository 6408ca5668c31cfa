"""One module per kind of run: settings in, tidy DataFrame out."""
