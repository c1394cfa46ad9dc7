"""Searching a list, and viewing and editing its words."""
