"""Detecting, reading and writing word list formats. This package does not import Django."""
