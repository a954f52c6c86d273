"""Statistics of scores that a user already has."""
