"""Keys, stored files and jobs: what turns experiments into a workflow."""
