"""Comparing two pattern sets on a project's words: scores, intervals, blind review and the report."""
