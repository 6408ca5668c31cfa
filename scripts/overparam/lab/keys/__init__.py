"""What the result of a user's code depends on: its files, its packages and its inputs."""
