"""Readers' reports of wrongly hyphenated words."""
