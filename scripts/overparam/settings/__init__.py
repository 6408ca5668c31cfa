"""The settings: their types, who fixed each, and how the layers merge."""
