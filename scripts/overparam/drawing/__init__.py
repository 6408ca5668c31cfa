"""The theme, tables and export. Knows no study, and never imports torch."""
