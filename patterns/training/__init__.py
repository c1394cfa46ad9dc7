"""A project's training set, recipe and pattern sets."""
