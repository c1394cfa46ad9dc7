"""Importing a file into a list, and syncing newer versions of it."""
