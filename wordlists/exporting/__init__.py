"""Exporting a list as a new file, and writing its changes back into the user's own file."""
