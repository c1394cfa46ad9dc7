"""Reading the prose of documents, and inserting soft hyphens into them.

docs/reference/documents.md states the rules.
"""
