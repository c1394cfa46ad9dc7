"""Scoring patterns on running text, in which each word counts by its frequency. No Django."""
