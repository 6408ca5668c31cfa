"""Keys, stored runs, checkpoints and provenance. Knows no study."""
