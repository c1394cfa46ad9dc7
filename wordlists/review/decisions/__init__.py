"""Saving decisions, propagating them to every training list, and reading them back."""
