"""From a user's file and settings to a checked study and its runs."""
