"""Spellings, breaks and their kinds, normalisation, collation, search expressions and string columns.

No Django.
"""
