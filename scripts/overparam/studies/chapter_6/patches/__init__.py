"""Sections 6.2 to 6.6: Adam against GD on images made of a feature and noise."""
