"""One folder for each chapter or paper: its settings, runs, summaries, plots and claims."""
