"""Proofreading: deciding a page of frequent words at once."""
