"""Applying patterns to a user's document."""
